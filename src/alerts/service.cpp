#include "alerts/service.hpp"

#include <nlohmann/json.hpp>

#include "alerts/mqtt/bridge.hpp"
#include "alerts/rules.hpp"
#include "alerts/webhook/courier.hpp"
#include "base/log.hpp"
#include "base/wait.hpp"

namespace watchword::alerts {
namespace {

using namespace std::chrono_literals;
using nlohmann::json;

json time_or_null(const std::optional<UtcTime>& time) { return time ? json(format_rfc3339(*time)) : json(); }
json fault_or_null(const std::string& text) { return text.empty() ? json() : json(text); }

void report_exception(std::string_view what) { log::error("alerts: {}", what); }

}  // namespace

struct Service::State {
  /// What start() brings.
  struct Started {
    Started(camera::Fleet& cameras, std::string viewer, const store::Database& database)
        : fleet(cameras), address(std::move(viewer)), bridge(cameras, database) {}

    camera::Fleet& fleet;
    const std::string address;
    Bridge bridge;
  };

  explicit State(store::Database& store) : database(store), courier(store) { worker.pool().hold(true); }

  /// Null before start() and after stop().
  std::shared_ptr<Started> running() const {
    const std::scoped_lock lock(mutex);
    return started;
  }

  /// Applies the configuration, if it is new.
  std::shared_ptr<const camera::Fleet::Snapshot> catch_up(Started& parts) {
    auto snapshot = parts.fleet.snapshot();
    if (applied.lock() == snapshot) return snapshot;
    applied = snapshot;
    const config::Configuration& configuration = snapshot->configuration;
    std::map<std::string, std::string> found;
    for (const auto& [name, rule] : configuration.alerts().rules) {
      const std::string& problem = found[name] = find_problem(rule, configuration.cameras());
      if (!problem.empty() && problem != problems[name]) log::warning("alerts.rules.{}: {}", name, problem);
    }
    problems = std::move(found);
    {
      const std::scoped_lock lock(mutex);
      judge.keep_only(configuration.alerts(), configuration.cameras());
    }
    courier.configure(configuration.alerts().webhooks);
    parts.bridge.configure(*snapshot, {configuration, parts.address});
    return snapshot;
  }

  sched::Verdict take_change() {
    const auto parts = running();
    parts->bridge.show_states(*catch_up(*parts));
    return sched::Verdict::completed;
  }

  sched::Verdict take_event(const store::Event& event, const std::stop_token& stop) {
    const auto parts = running();
    const config::Configuration configuration = catch_up(*parts)->configuration;
    const config::Alerts& alerts = configuration.alerts();
    const Sender sender(configuration, parts->address);
    std::unique_lock lock(mutex);
    const std::vector<std::string> fired = judge.judge(alerts, event);
    lock.unlock();

    std::vector<store::Letter> letters;
    for (const std::string& rule : fired) {
      const auto& chosen = alerts.rules.at(rule).webhooks;
      const std::string payload = payload_text(envelope("alert", event.time, describe_alert(rule, event, sender)));
      const std::string key = formatted("alert {} {} {}", event.id, to_epoch_ms(event.time), rule);
      for (const auto& [name, webhook] : alerts.webhooks) {
        if (!chosen || std::ranges::contains(*chosen, name)) letters.push_back({name, key, payload, rule, event.id});
      }
    }
    parts->bridge.publish(event, fired, sender);
    return letters.empty() ? sched::Verdict::completed : send_patiently(letters, stop);
  }

  sched::Verdict send_patiently(std::span<const store::Letter> letters, const std::stop_token& stop) {
    Result<> sent = courier.send(letters);
    for (; !sent && sent.error().fault == Fault::unavailable; sent = courier.send(letters)) {
      if (!sleep_until(mono_now() + 500ms, stop)) return sched::Verdict::cancelled;
    }
    if (!sent) log::error("lost the alert of event {}: {}", letters.front().event, sent.error().message);
    return sent ? sched::Verdict::completed : sched::Verdict::failed;
  }

  /// The configuration, if it has this webhook.
  Result<config::Configuration> configuration_with(const std::string& webhook) const {
    const auto parts = running();
    if (!parts) return fail(Fault::unavailable, "the server is starting or stopping");
    config::Configuration configuration = parts->fleet.snapshot()->configuration;
    if (!configuration.alerts().webhooks.contains(webhook))
      return fail(Fault::not_found, "there is no webhook \"{}\"", webhook);
    return configuration;
  }

  store::Database& database;
  Courier courier;

  mutable std::mutex mutex;
  std::shared_ptr<Started> started;
  Judge judge;

  // The worker's.
  std::weak_ptr<const camera::Fleet::Snapshot> applied;
  std::map<std::string, std::string> problems;

  sched::Lane worker{"alerts", 1};
  sched::Stage<std::monostate> changes{worker, [this](std::monostate, std::stop_token) { return take_change(); },
                                       report_exception};
  sched::Stage<store::Event> events{worker, std::bind_front(&State::take_event, this), report_exception};
};

Service::Service(store::Database& database) : state_(std::make_unique<State>(database)) {}

Service::~Service() = default;

void Service::start(camera::Fleet& fleet, const std::string& address) {
  {
    const std::scoped_lock lock(state_->mutex);
    state_->started = std::make_shared<State::Started>(fleet, address, state_->database);
  }
  take_change();
  state_->worker.pool().hold(false);
}

void Service::stop() {
  const auto parts = state_->running();
  if (!parts) return;
  for (const MonoTime limit = mono_now() + 300ms; mono_now() < limit; std::this_thread::sleep_for(5ms)) {
    if (const sched::Counts counts = state_->events.ledger().counts; counts.queued + counts.running == 0) break;
  }
  state_->events.close();
  state_->changes.close();
  parts->bridge.show_states(*parts->fleet.snapshot());
  parts->bridge.stop();
  state_->courier.stop();
  const std::scoped_lock lock(state_->mutex);
  state_->started.reset();
}

void Service::take_stored(const store::Event& event) {
  const std::size_t bytes = event.text.size() + event.words.size() * sizeof(store::SpokenWord);
  state_->events.offer(event, bytes, [](const sched::Backlog& backlog) {
    const bool room = backlog.count < most_events && backlog.bytes < most_event_bytes;
    return room ? sched::Admission::append : sched::Admission::refuse;
  });
}

void Service::take_change() { state_->changes.put({}); }

Result<> Service::send_webhook(const std::string& webhook, const std::string& key, const std::string& type,
                               const json& data) {
  return state_->configuration_with(webhook).and_then([&](const config::Configuration&) {
    const store::Letter letter{webhook, type + " " + key, payload_text(envelope(type, utc_now(), data))};
    return state_->courier.send({&letter, 1});
  });
}

void Service::test_webhook(const std::string& webhook, std::function<void(const Result<std::string>&)> tested) {
  const auto configuration = state_->configuration_with(webhook);
  if (!configuration) return tested(std::unexpected(configuration.error()));
  const json data = {
      {"webhook", webhook}, {"node", configuration->server().node}, {"summary", "A test from Watchword"}};
  state_->courier.test(configuration->alerts().webhooks.at(webhook), payload_text(envelope("test", utc_now(), data)),
                       [tested = std::move(tested)](const Result<Receipt>& receipt) {
                         tested(receipt.transform([](const Receipt& given) { return given.error; }));
                       });
}

Result<json> Service::status() const {
  const auto parts = state_->running();
  if (!parts) return fail(Fault::unavailable, "the server is starting or stopping");
  const config::Configuration configuration = parts->fleet.snapshot()->configuration;
  const config::Alerts& alerts = configuration.alerts();
  json status = {{"time_zone", server_time_zone().name()},
                 {"mqtt", nullptr},
                 {"webhooks", json::object()},
                 {"rules", json::object()}};
  if (alerts.mqtt) {
    const BrokerStatus broker = parts->bridge.status().value_or(BrokerStatus());
    status["mqtt"] = {{"connected", broker.connected},
                      {"error", fault_or_null(broker.error)},
                      {"topic", Topics(*alerts.mqtt, configuration.server().node).base}};
  }
  for (const auto& [name, rule] : alerts.rules) {
    std::unique_lock lock(state_->mutex);
    const RuleRecord record = state_->judge.record(name);
    lock.unlock();
    status["rules"][name] = {{"fired", record.fired},
                             {"suppressed", record.suppressed},
                             {"last_fired", time_or_null(record.last_fired)},
                             {"on_schedule", is_on_schedule(rule, utc_now())},
                             {"problem", fault_or_null(find_problem(rule, configuration.cameras()))}};
  }
  std::vector<std::string> names;
  names.reserve(alerts.webhooks.size());
  for (const auto& [name, webhook] : alerts.webhooks) names.push_back(name);
  return state_->courier.outbox().records(names).transform([&](const auto& records) {
    for (const auto& [name, record] : records) {
      status["webhooks"][name] = {{"pending", record.pending},
                                  {"last_error", fault_or_null(record.last_error)},
                                  {"last_success", time_or_null(record.last_success)}};
    }
    return status;
  });
}

std::vector<camera::StageStats> Service::stages() const {
  const auto parts = state_->running();
  std::vector<camera::StageStats> stages{{"alerts", state_->events.ledger()},
                                         {"webhooks", state_->courier.ledger()},
                                         {"mqtt", parts ? parts->bridge.ledger() : sched::LedgerSnapshot()}};
  if (const auto commands = parts ? parts->bridge.command_ledger() : sched::LedgerSnapshot();
      commands.counts.offered > 0) {
    stages.push_back({"mqtt.commands", commands});
  }
  return stages;
}

}  // namespace watchword::alerts
