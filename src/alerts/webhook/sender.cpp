#include "alerts/webhook/sender.hpp"

#include "alerts/back_off.hpp"
#include "base/log.hpp"
#include "base/text.hpp"
#include "sched/lane.hpp"

namespace watchword::alerts {
namespace {

using namespace std::chrono_literals;

/// Retries fall due, and other nodes add messages, with no word to this thread.
constexpr auto outbox_poll = 1s;
constexpr auto lease = 2 * Poster::patience;
constexpr auto longest_message_pause = 5min;
constexpr auto longest_route_pause = 1min;
constexpr auto giving_up_shown_for = 1h;
constexpr std::size_t messages_between_trims = 100;

}  // namespace

WebhookSender::WebhookSender(store::Database& database, RequestMaker request_maker)
    : outbox_(database), request_maker_(request_maker), thread_([this](const std::stop_token& stop) { run(stop); }) {}

void WebhookSender::configure(Webhooks webhooks) {
  const std::scoped_lock lock(mutex_);
  configured_ = std::move(webhooks);
  news_ = true;
  poster_.wake();
}

void WebhookSender::note_added(std::size_t count) {
  added_since_trim_ += count;
  news_ = true;
  poster_.wake();
}

void WebhookSender::test(const std::string& name, const config::Webhook& webhook, std::string payload, Tested tested) {
  const std::scoped_lock lock(mutex_);
  if (stopped_) return tested(fail(Fault::unavailable, "the server is stopping"));
  if (open_tests_ >= most_tests)
    return tested(fail(Fault::overloaded, "{} tests are under way; wait for them", most_tests));
  ++open_tests_;
  tests_.push_back({name, webhook, std::move(payload), std::move(tested)});
  poster_.wake();
}

void WebhookSender::stop() {
  {
    const std::scoped_lock lock(mutex_);
    stopped_ = true;
  }
  thread_ = {};
}

Problems WebhookSender::problems() const {
  const std::scoped_lock lock(mutex_);
  Problems found;
  for (const auto& [name, error] : faults_) {
    if (name.starts_with(device_prefix)) {
      found.push_back({.kind = "push.failing",
                       .message = formatted("Notifications do not reach a device: {}.", error),
                       .advice = "Check that this server can reach the internet, or turn them off and on again there.",
                       .severity = Problem::Severity::warning});
      continue;
    }
    found.push_back({.kind = "webhook.failing",
                     .subject = name,
                     .message = formatted("The webhook \"{}\" fails: {}.", name, error),
                     .advice = "Check its receiver, address and secret, and then send it a test from Alerts."});
  }
  if (given_up_ && mono_now() < *given_up_ + giving_up_shown_for) {
    found.push_back(
        {.kind = "webhook.given_up",
         .message = "Alerts were given up in the last hour, because no receiver took them in time.",
         .advice = "The deliveries under Alerts show which. Mend the webhook, or make its rules fire less."});
  }
  return found;
}

void WebhookSender::run(const std::stop_token& stop) {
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
    if (!news && mono_now() < next_look) continue;
    read_faults();
    next_look = mono_now() + outbox_poll;
  }
  take_requests();
  poster_.cancel();
  if (std::ranges::any_of(routes_ | std::views::values, &Route::busy)) std::ignore = outbox_.release_claims(utc_now());
}

void WebhookSender::take_requests() {
  std::unique_lock lock(mutex_);
  const auto configured = std::exchange(configured_, {});
  const auto tests = std::exchange(tests_, {});
  lock.unlock();

  for (const Test& test : tests) {
    const std::string id = "msg_" + sha256(test.webhook.url + test.payload).substr(0, 32);
    post(test.name, test.webhook, id, Notice(test.payload), std::bind_front(&WebhookSender::settle_test, this, test));
  }
  if (!configured) return;
  std::erase_if(routes_, [&](const auto& entry) {
    if (configured->contains(entry.first)) return false;
    count_given_up(sched::Dropped::cancelled, outbox_.abandon(entry.first, "the webhook was removed").value_or(0));
    return true;
  });
  for (const auto& [name, webhook] : *configured) {
    const auto [route, is_new] = routes_.try_emplace(name, webhook);
    if (!is_new && std::exchange(route->second.webhook, webhook) != webhook) retry_now(name);
  }
}

void WebhookSender::dispatch() {
  if (routes_.empty()) return;
  // What the last run had in hand when it was killed need not wait out its lease.
  claims_released_ = claims_released_ || outbox_.release_claims(utc_now()).has_value();
  if (!claims_released_) return;
  for (const auto& [name, has_untried] : outbox_.due(utc_now()).value_or(std::map<std::string, bool>())) {
    // One that is unknown here may be another node's.
    const auto found = routes_.find(name);
    if (found == routes_.end()) continue;
    Route& route = found->second;
    const MonoTime started = mono_now();
    const bool untried_only = started < route.retries_from;
    if (route.busy || started < route.anything_from || (untried_only && !has_untried)) continue;

    const UtcTime now = utc_now();
    auto message = outbox_.claim(name, untried_only, now, now + lease).value_or(std::nullopt);
    if (!message) continue;
    route.busy = true;
    ledger_.accept();
    ledger_.start(std::max(now - message->created, 0ms));
    Notice notice(std::exchange(message->payload, {}));
    const std::int64_t visit = notice.visit;
    post(name, route.webhook, message->message, std::move(notice),
         std::bind_front(&WebhookSender::settle, this, *message, visit, started));
  }
}

void WebhookSender::post(const std::string& name, const config::Webhook& webhook, const std::string& id, Notice notice,
                         Poster::Done done) {
  auto request = request_maker_.prepare(name, webhook, id, std::move(notice));
  if (request) return poster_.post(std::move(*request), std::move(done));
  done({.error = request.error().message, .withheld = request.error().fault == Fault::forbidden});
  note_added(0);
}

void WebhookSender::settle(const store::Delivery& message, std::int64_t visit, MonoTime started,
                           const Receipt& receipt) {
  const bool delivered = receipt.error.empty();
  const sched::Outcome failure = receipt.cancelled ? sched::Outcome::cancelled : sched::Outcome::failed;
  ledger_.finish(delivered ? sched::Outcome::completed : failure, mono_now() - started);
  if (receipt.cancelled) return;
  request_maker_.settle(message.webhook, visit, receipt);

  const UtcTime now = utc_now();
  const UtcTime retry =
      now + std::max<UtcTime::duration>(back_off(message.attempts, longest_message_pause), receipt.retry_after);
  const Result<> marked =
      delivered ? outbox_.mark_delivered(message, now)
                : outbox_.mark_failed(message, receipt.error, now,
                                      receipt.gone || receipt.withheld ? std::nullopt : std::optional(retry));
  if (!marked)
    log::warning("webhook \"{}\": {} will be sent again: {}", message.webhook, message.message, marked.error().message);

  const auto found = routes_.find(message.webhook);
  if (found == routes_.end()) return;
  if (receipt.withheld) std::ignore = outbox_.note_test(message.webhook, "");
  note_fault(message.webhook, receipt.withheld ? "" : receipt.error);
  Route& route = found->second;
  if (delivered || receipt.withheld) {
    if (route.failures > 0) log::info("webhook \"{}\" works again", message.webhook);
    route = {route.webhook};
    return;
  }
  if (++route.failures == 1) log::warning("webhook \"{}\": {}", message.webhook, receipt.error);
  route.busy = false;
  route.retries_from = mono_now() + back_off(route.failures, longest_route_pause);
  route.anything_from = mono_now() + receipt.retry_after;
}

void WebhookSender::settle_test(const Test& test, const Receipt& receipt) {
  request_maker_.settle(test.name, 0, receipt);
  if (!receipt.cancelled && routes_.contains(test.name)) {
    std::ignore = outbox_.note_test(test.name, receipt.error);
    note_fault(test.name, receipt.error);
    if (receipt.error.empty()) retry_now(test.name);
  }
  const std::scoped_lock lock(mutex_);
  --open_tests_;
  test.tested(receipt);
}

/// There is reason to think that it works.
void WebhookSender::retry_now(const std::string& webhook) {
  Route& route = routes_.at(webhook);
  route = {route.webhook, route.busy};
  std::ignore = outbox_.hasten(webhook, utc_now());
}

/// Earlier runs and other nodes have made attempts too.
void WebhookSender::read_faults() {
  auto stored = routes_.empty() ? std::map<std::string, std::string>() : outbox_.faults();
  const std::scoped_lock lock(mutex_);
  if (stored) faults_ = std::move(*stored);
  std::erase_if(faults_, [&](const auto& entry) { return !routes_.contains(entry.first); });
}

void WebhookSender::note_fault(const std::string& webhook, const std::string& error) {
  const std::scoped_lock lock(mutex_);
  faults_[webhook] = error;
  if (error.empty()) faults_.erase(webhook);
}

void WebhookSender::trim() {
  const auto interval = routes_.empty() ? 60min : 1min;
  if (added_since_trim_ < messages_between_trims && mono_now() < trimmed_ + interval) return;
  added_since_trim_ = 0;
  trimmed_ = mono_now();
  const auto [expired, evicted] = outbox_.trim({}, utc_now()).value_or(store::Outbox::Trimmed());
  count_given_up(sched::Dropped::expired, expired);
  count_given_up(sched::Dropped::evicted, evicted);
  if (expired + evicted == 0) return;
  log::error("gave up {} webhook messages that no receiver took", expired + evicted);
  const std::scoped_lock lock(mutex_);
  given_up_ = mono_now();
}

void WebhookSender::count_given_up(sched::Dropped why, std::int64_t count) {
  for (; count > 0; --count) {
    ledger_.accept();
    ledger_.drop(why);
  }
}

}  // namespace watchword::alerts
