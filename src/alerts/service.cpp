#include "alerts/service.hpp"

#include <nlohmann/json.hpp>

#include "alerts/broker_relay.hpp"
#include "alerts/mqtt/bridge.hpp"
#include "alerts/rules.hpp"
#include "alerts/webhook/sender.hpp"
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

/// Since the start.
struct RuleRecord {
  std::uint64_t fired = 0;
  std::uint64_t suppressed = 0;  ///< By the cool-down.
  std::optional<UtcTime> last_fired;
};

struct Service::State {
  /// What start() brings.
  struct Started {
    Started(camera::Fleet& cameras, std::string viewer, const store::Database& database)
        : fleet(cameras), address(std::move(viewer)), bridge(cameras, database) {}

    /// By the rules of this moment.
    store::FindAlerts alert_finder() const {
      const config::Configuration configuration = fleet.snapshot()->configuration;
      return [configuration, sender = Sender(configuration, address)](const store::Event& event) {
        return find_alerts(configuration.alerts(), sender, event);
      };
    }

    std::string problem_of(const config::AlertRule& rule, const config::Configuration& configuration) const {
      return find_problem(rule, configuration.cameras(), [this](const std::string& model) {
        const auto detector = fleet.find_detector(model);
        return detector ? detector->labels() : std::vector<std::string>();
      });
    }

    camera::Fleet& fleet;
    const std::string address;
    Bridge bridge;
  };

  explicit State(store::Database& store) : database(store), webhook_sender(store), relay(store) {
    worker.pool().hold(true);
  }

  /// Null before start() and after stop().
  std::shared_ptr<Started> running() const {
    const std::scoped_lock lock(mutex);
    return started;
  }

  Result<store::FindAlerts> alert_finder() {
    std::unique_lock lock(mutex);
    if (!has_started.wait_for(lock, 2s, [this] { return started || last_finder; }))
      return fail(Fault::unavailable, "the server is starting");
    return started ? started->alert_finder() : last_finder;
  }

  /// Applies the configuration, if it is new.
  std::shared_ptr<const camera::Fleet::Snapshot> catch_up(Started& parts) {
    auto snapshot = parts.fleet.snapshot();
    if (applied.lock() == snapshot) return snapshot;
    applied = snapshot;
    const config::Configuration& configuration = snapshot->configuration;
    {
      const std::scoped_lock lock(mutex);
      std::erase_if(rule_records,
                    [&](const auto& entry) { return !configuration.alerts().rules.contains(entry.first); });
    }
    webhook_sender.configure(configuration.alerts().webhooks);
    parts.bridge.configure(*snapshot, {configuration, parts.address});
    relay.configure(configuration.alerts());
    return snapshot;
  }

  sched::Verdict take_change() {
    const auto parts = running();
    parts->bridge.show_states(*catch_up(*parts));
    // An alert must not overtake the states that its event sets.
    if (events.ledger().counts.queued == 0) relay.pass_on(parts->bridge);
    return sched::Verdict::completed;
  }

  sched::Verdict take_event(const store::Event& event, const std::stop_token& /*stop*/) {
    const auto parts = running();
    const config::Configuration configuration = catch_up(*parts)->configuration;
    parts->bridge.publish(event, event.fired, {configuration, parts->address});
    if (!event.fired.empty()) relay.pass_on(parts->bridge, event.id);
    return sched::Verdict::completed;
  }

  void count(const store::Event& event) {
    const std::scoped_lock lock(mutex);
    for (const std::string& rule : event.suppressed) ++rule_records[rule].suppressed;
    for (const std::string& rule : event.fired) {
      ++rule_records[rule].fired;
      rule_records[rule].last_fired = event.time;
    }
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
  WebhookSender webhook_sender;
  BrokerRelay relay;

  mutable std::mutex mutex;
  std::condition_variable has_started;
  std::shared_ptr<Started> started;
  store::FindAlerts last_finder;  ///< For the events that come after stop().
  std::map<std::string, RuleRecord> rule_records;

  // The worker's.
  std::weak_ptr<const camera::Fleet::Snapshot> applied;

  sched::Lane worker{"alerts", 1};
  sched::Stage<std::monostate> changes{worker, [this](std::monostate, std::stop_token) { return take_change(); },
                                       report_exception};
  sched::Stage<store::Event> events{worker, std::bind_front(&State::take_event, this), report_exception};
  std::jthread relay_timer;
};

Service::Service(store::Database& database) : state_(std::make_unique<State>(database)) {
  database.set_alert_source(std::bind_front(&State::alert_finder, state_.get()));
}

Service::~Service() { state_->database.set_alert_source({}); }

void Service::start(camera::Fleet& fleet, const std::string& address) {
  {
    const std::scoped_lock lock(state_->mutex);
    state_->started = std::make_shared<State::Started>(fleet, address, state_->database);
  }
  state_->has_started.notify_all();
  take_change();
  state_->worker.pool().hold(false);
  state_->relay_timer = std::jthread([this](const std::stop_token& stop) {
    sched::named_thread("alerts-timer")();
    while (sleep_until(mono_now() + 1s, stop)) {
      if (state_->relay.has_work()) take_change();
    }
  });
}

void Service::stop() {
  const auto parts = state_->running();
  if (!parts) return;
  for (const MonoTime limit = mono_now() + 300ms; mono_now() < limit; std::this_thread::sleep_for(5ms)) {
    if (const sched::Counts counts = state_->events.ledger().counts; counts.queued + counts.running == 0) break;
  }
  state_->relay_timer = {};
  state_->events.close();
  state_->changes.close();
  parts->bridge.show_states(*parts->fleet.snapshot());
  parts->bridge.stop();
  state_->relay.settle();
  state_->webhook_sender.stop();
  const std::scoped_lock lock(state_->mutex);
  state_->last_finder = parts->alert_finder();
  state_->started.reset();
}

void Service::take_stored(const store::Event& event) {
  state_->count(event);
  if (!event.fired.empty()) state_->webhook_sender.note_added(event.fired.size());
  // An event that had to be stored twice does not tell of the alerts of the first time.
  state_->relay.note_added();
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
    const store::WebhookMessage message{webhook, type + " " + key, payload_text(envelope(type, utc_now(), data))};
    return state_->webhook_sender.send({&message, 1});
  });
}

void Service::test_webhook(const std::string& webhook, std::function<void(const Result<std::string>&)> tested) {
  const auto configuration = state_->configuration_with(webhook);
  if (!configuration) return tested(std::unexpected(configuration.error()));
  const json data = {
      {"webhook", webhook}, {"node", configuration->server().node}, {"summary", "A test from Watchword"}};
  state_->webhook_sender.test(webhook, configuration->alerts().webhooks.at(webhook),
                              payload_text(envelope("test", utc_now(), data)),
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
    const RuleRecord record = state_->rule_records[name];
    lock.unlock();
    status["rules"][name] = {{"fired", record.fired},
                             {"suppressed", record.suppressed},
                             {"last_fired", time_or_null(record.last_fired)},
                             {"on_schedule", is_on_schedule(rule, utc_now())},
                             {"problem", fault_or_null(parts->problem_of(rule, configuration))}};
  }
  std::vector<std::string> names;
  names.reserve(alerts.webhooks.size());
  for (const auto& [name, webhook] : alerts.webhooks) names.push_back(name);
  return state_->webhook_sender.outbox().records(names).transform([&](const auto& records) {
    for (const auto& [name, record] : records) {
      status["webhooks"][name] = {{"pending", record.pending},
                                  {"last_error", fault_or_null(record.last_error)},
                                  {"last_success", time_or_null(record.last_success)}};
    }
    return status;
  });
}

Problems Service::problems() const {
  const auto parts = state_->running();
  if (!parts) return {};
  const config::Configuration configuration = parts->fleet.snapshot()->configuration;
  const config::Alerts& alerts = configuration.alerts();
  Problems found = state_->webhook_sender.problems();
  std::ranges::move(state_->relay.problems(), std::back_inserter(found));
  // There is no error during the first try to connect.
  if (const auto broker = parts->bridge.status();
      alerts.mqtt && broker && !broker->connected && !broker->error.empty()) {
    found.push_back(
        {.kind = "mqtt.down",
         .message = formatted("The MQTT broker {} is not connected: {}.", alerts.mqtt->url(), broker->error),
         .advice = "Check the broker, and its address and login under Alerts. Alerts wait for it for a day."});
  }
  for (const auto& [name, rule] : alerts.rules) {
    const std::string problem = rule.enabled ? parts->problem_of(rule, configuration) : "";
    if (problem.empty()) continue;
    found.push_back({.kind = "rule.unmatchable",
                     .subject = name,
                     .message = formatted("The alert rule \"{}\" asks for what never comes: {}{}", name, problem,
                                          problem.ends_with('?') ? "" : "."),
                     .advice = "Change the rule under Alerts, or its cameras' settings."});
  }
  return found;
}

std::vector<camera::StageStats> Service::stages() const {
  const auto parts = state_->running();
  std::vector<camera::StageStats> stages{{"alerts", state_->events.ledger()},
                                         {"webhooks", state_->webhook_sender.ledger()},
                                         {"mqtt", parts ? parts->bridge.ledger() : sched::LedgerSnapshot()}};
  if (const auto commands = parts ? parts->bridge.command_ledger() : sched::LedgerSnapshot();
      commands.counts.offered > 0) {
    stages.push_back({"mqtt.commands", commands});
  }
  return stages;
}

}  // namespace watchword::alerts
