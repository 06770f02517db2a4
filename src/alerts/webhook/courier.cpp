#include "alerts/webhook/courier.hpp"

#include "alerts/back_off.hpp"
#include "base/log.hpp"
#include "base/text.hpp"
#include "sched/lane.hpp"

namespace watchword::alerts {
namespace {

using namespace std::chrono_literals;

/// Retries fall due, and other nodes add letters, with no word to this thread.
constexpr auto outbox_poll = 1s;
constexpr auto lease = 2 * Poster::patience;
constexpr auto longest_letter_pause = 5min;
constexpr auto longest_route_pause = 1min;
constexpr std::size_t letters_between_trims = 100;

}  // namespace

Courier::Courier(store::Database& database)
    : outbox_(database), thread_([this](const std::stop_token& stop) { run(stop); }) {}

void Courier::configure(Webhooks webhooks) {
  const std::scoped_lock lock(mutex_);
  configured_ = std::move(webhooks);
  news_ = true;
  poster_.wake();
}

Result<> Courier::send(std::span<const store::Letter> letters) {
  return outbox_.add(letters, utc_now()).transform([&] {
    added_since_trim_ += letters.size();
    news_ = true;
    poster_.wake();
  });
}

void Courier::test(const config::Webhook& webhook, std::string payload, Tested tested) {
  const std::scoped_lock lock(mutex_);
  if (stopped_) return tested(fail(Fault::unavailable, "the server is stopping"));
  if (open_tests_ >= most_tests)
    return tested(fail(Fault::overloaded, "{} tests are under way; wait for them", most_tests));
  ++open_tests_;
  tests_.push_back({webhook, std::move(payload), std::move(tested)});
  poster_.wake();
}

void Courier::stop() {
  {
    const std::scoped_lock lock(mutex_);
    stopped_ = true;
  }
  thread_ = {};
}

void Courier::run(const std::stop_token& stop) {
  sched::named_thread("webhooks")();
  const std::stop_callback wake(stop, [this] { poster_.wake(); });
  for (MonoTime next_look; !stop.stop_requested();) {
    const auto left = std::chrono::ceil<std::chrono::milliseconds>(std::max(next_look, mono_now()) - mono_now());
    const bool ended = poster_.run(std::max(left, 0ms));
    const bool news = news_.exchange(false);
    take_requests();
    if (stop.stop_requested() || (!ended && !news && mono_now() < next_look)) continue;
    trim();
    dispatch();
    next_look = mono_now() + outbox_poll;
  }
  take_requests();
  poster_.cancel();
}

void Courier::take_requests() {
  std::unique_lock lock(mutex_);
  const auto configured = std::exchange(configured_, {});
  const auto tests = std::exchange(tests_, {});
  lock.unlock();

  for (const Test& test : tests) {
    const std::string id = "msg_" + sha256(test.webhook.url + test.payload).substr(0, 32);
    poster_.post(test.webhook, id, test.payload, [this, tested = test.tested](const Receipt& receipt) {
      const std::scoped_lock counting(mutex_);
      --open_tests_;
      tested(receipt);
    });
  }
  if (!configured) return;
  std::erase_if(routes_, [&](const auto& entry) {
    if (configured->contains(entry.first)) return false;
    count_given_up(sched::Dropped::cancelled, outbox_.abandon(entry.first, "the webhook was removed").value_or(0));
    return true;
  });
  for (const auto& [name, webhook] : *configured) {
    if (Route& route = routes_[name]; route.webhook != webhook) route = {webhook, route.busy};
  }
}

void Courier::dispatch() {
  if (routes_.empty()) return;
  for (const auto& [name, has_untried] : outbox_.due(utc_now()).value_or(std::map<std::string, bool>())) {
    // One that is unknown here may be another node's.
    const auto found = routes_.find(name);
    if (found == routes_.end()) continue;
    Route& route = found->second;
    const MonoTime started = mono_now();
    const bool untried_only = started < route.retries_from;
    if (route.busy || started < route.anything_from || (untried_only && !has_untried)) continue;

    const UtcTime now = utc_now();
    auto letter = outbox_.claim(name, untried_only, now, now + lease).value_or(std::nullopt);
    if (!letter) continue;
    route.busy = true;
    ledger_.accept();
    ledger_.start(std::max(now - letter->created, 0ms));
    const std::string payload = std::exchange(letter->payload, {});
    poster_.post(route.webhook, letter->message, payload, std::bind_front(&Courier::settle, this, *letter, started));
  }
}

void Courier::settle(const store::Delivery& letter, MonoTime started, const Receipt& receipt) {
  const bool delivered = receipt.error.empty();
  const sched::Outcome failure = receipt.cancelled ? sched::Outcome::cancelled : sched::Outcome::failed;
  ledger_.finish(delivered ? sched::Outcome::completed : failure, mono_now() - started);

  const UtcTime now = utc_now();
  const UtcTime retry =
      now + std::max<UtcTime::duration>(back_off(letter.attempts, longest_letter_pause), receipt.retry_after);
  const Result<> marked =
      delivered ? outbox_.mark_delivered(letter, now)
                : outbox_.mark_failed(letter, receipt.error, now, receipt.gone ? std::nullopt : std::optional(retry));
  if (!marked)
    log::warning("webhook \"{}\": {} will be sent again: {}", letter.webhook, letter.message, marked.error().message);

  const auto found = routes_.find(letter.webhook);
  if (found == routes_.end() || receipt.cancelled) return;
  Route& route = found->second;
  if (delivered) {
    if (route.failures > 0) log::info("webhook \"{}\" works again", letter.webhook);
    route = {route.webhook};
    return;
  }
  if (++route.failures == 1) log::warning("webhook \"{}\": {}", letter.webhook, receipt.error);
  route.busy = false;
  route.retries_from = mono_now() + back_off(route.failures, longest_route_pause);
  route.anything_from = mono_now() + receipt.retry_after;
}

void Courier::trim() {
  const auto interval = routes_.empty() ? 60min : 1min;
  if (added_since_trim_ < letters_between_trims && mono_now() < trimmed_ + interval) return;
  added_since_trim_ = 0;
  trimmed_ = mono_now();
  const auto [expired, evicted] = outbox_.trim({}, utc_now()).value_or(store::Outbox::Trimmed());
  count_given_up(sched::Dropped::expired, expired);
  count_given_up(sched::Dropped::evicted, evicted);
  if (expired + evicted > 0) log::error("gave up {} webhook messages that no receiver took", expired + evicted);
}

void Courier::count_given_up(sched::Dropped why, std::int64_t count) {
  for (; count > 0; --count) {
    ledger_.accept();
    ledger_.drop(why);
  }
}

}  // namespace watchword::alerts
