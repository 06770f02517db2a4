#include "alerts/service.hpp"

#include "alerts/rules.hpp"
#include "base/log.hpp"
#include "base/wait.hpp"

namespace watchword::alerts {
namespace {

using namespace std::chrono_literals;

void report_exception(std::string_view what) { log::error("alerts: {}", what); }

}  // namespace

Service::Service(store::Database& database, config::SettingsStore& settings, camera::Fleet& fleet, std::string address)
    : settings_(settings),
      fleet_(fleet),
      address_(std::move(address)),
      webhook_sender_(database),
      relay_(database),
      bridge_(settings, fleet, database),
      changes_(
          worker_, [this](std::monostate, std::stop_token) { return pass_change_on(); }, report_exception),
      events_(
          worker_, [this](const store::Entry& event, std::stop_token) { return pass_event_on(event); },
          report_exception),
      relay_timer_([this](const std::stop_token& stop) {
        sched::named_thread("alerts-timer")();
        while (sleep_until(mono_now() + 1s, stop)) {
          if (relay_.has_work()) take_change();
        }
      }) {
  take_change();
}

void Service::stop() {
  for (const MonoTime limit = mono_now() + 300ms; mono_now() < limit; std::this_thread::sleep_for(5ms)) {
    if (const sched::Counts counts = events_.ledger().counts; counts.queued + counts.running == 0) break;
  }
  relay_timer_ = {};
  events_.close();
  changes_.close();
  bridge_.show_states(*fleet_.snapshot());
  bridge_.stop();
  relay_.settle();
  webhook_sender_.stop();
}

std::vector<store::Alert> Service::alerts_for(const events::Event& event) const {
  const config::Configuration configuration = settings_.current();
  return find_alerts(configuration.alerts(), {configuration, address_}, event);
}

void Service::take_stored(const store::Entry& event) {
  {
    const std::scoped_lock lock(mutex_);
    for (const std::string& rule : event.suppressed) ++rules_[rule].suppressed;
    for (const std::string& rule : event.fired) {
      ++rules_[rule].fired;
      rules_[rule].last_fired = event.time;
    }
  }
  if (!event.fired.empty()) webhook_sender_.note_added(event.fired.size());
  // An event that had to be stored twice does not tell of the alerts of the first time.
  relay_.note_added();
  const std::size_t bytes = event.text.size() + event.words.size() * sizeof(events::SpokenWord);
  events_.offer(event, bytes, [](const sched::Backlog& backlog) {
    const bool room = backlog.count < most_events && backlog.bytes < most_event_bytes;
    return room ? sched::Admission::append : sched::Admission::refuse;
  });
}

/// Applies the configuration, if it is new.
std::shared_ptr<const camera::Fleet::Snapshot> Service::catch_up() {
  auto snapshot = fleet_.snapshot();
  if (applied_.lock() == snapshot) return snapshot;
  applied_ = snapshot;
  const config::Configuration& configuration = snapshot->configuration;
  {
    const config::Configuration newest = settings_.current();
    const std::scoped_lock lock(mutex_);
    std::erase_if(rules_, [&](const auto& entry) { return !newest.alerts().rules.contains(entry.first); });
  }
  webhook_sender_.configure(configuration.alerts().webhooks);
  bridge_.configure(*snapshot, {configuration, address_});
  relay_.configure(configuration.alerts());
  return snapshot;
}

sched::Verdict Service::pass_change_on() {
  bridge_.show_states(*catch_up());
  // An alert must not overtake the states that its event sets.
  if (events_.ledger().counts.queued == 0) relay_.pass_on(bridge_);
  return sched::Verdict::completed;
}

sched::Verdict Service::pass_event_on(const store::Entry& event) {
  bridge_.publish(event, event.fired, {catch_up()->configuration, address_});
  if (!event.fired.empty()) relay_.pass_on(bridge_, event.id);
  return sched::Verdict::completed;
}

void Service::test_webhook(const std::string& webhook, std::function<void(const Result<std::string>&)> tested) {
  const config::Configuration configuration = settings_.current();
  const auto& webhooks = configuration.alerts().webhooks;
  if (!webhooks.contains(webhook)) return tested(fail(Fault::not_found, "there is no webhook \"{}\"", webhook));
  const Json data = {{"webhook", webhook}, {"node", configuration.server().node}, {"summary", "A test from Watchword"}};
  webhook_sender_.test(webhook, webhooks.at(webhook), store::webhook_payload("test", utc_now(), data),
                       [tested = std::move(tested)](const Result<Receipt>& receipt) {
                         tested(receipt.transform([](const Receipt& given) { return given.error; }));
                       });
}

std::string Service::problem_of(const config::AlertRule& rule, const config::Configuration& configuration) const {
  return find_problem(rule, configuration.cameras(), [this](const std::string& model) {
    const auto detector = fleet_.find_detector(model);
    return detector ? detector->labels() : std::vector<std::string>();
  });
}

Result<Status> Service::status() {
  const config::Configuration configuration = settings_.current();
  const config::Alerts& alerts = configuration.alerts();
  Status status;
  if (alerts.mqtt) {
    status.broker = {bridge_.status().value_or(BrokerStatus()), Topics(*alerts.mqtt, configuration.server().node).base};
  }
  for (const auto& [name, rule] : alerts.rules) {
    std::unique_lock lock(mutex_);
    RuleStatus& shown = status.rules[name] = rules_[name];
    lock.unlock();
    shown.on_schedule = is_on_schedule(rule, utc_now());
    shown.problem = problem_of(rule, configuration);
  }
  const auto names = alerts.webhooks | std::views::keys;
  return webhook_sender_.outbox().records({names.begin(), names.end()}).transform([&](auto records) {
    status.webhooks = std::move(records);
    return status;
  });
}

Problems Service::problems() const {
  const config::Configuration configuration = settings_.current();
  const config::Alerts& alerts = configuration.alerts();
  Problems found = webhook_sender_.problems();
  std::ranges::move(relay_.problems(), std::back_inserter(found));
  // There is no error during the first try to connect.
  if (const auto broker = bridge_.status(); alerts.mqtt && broker && !broker->connected && !broker->error.empty()) {
    found.push_back(
        {.kind = "mqtt.down",
         .message = formatted("The MQTT broker {} is not connected: {}.", alerts.mqtt->url(), broker->error),
         .advice = "Check the broker, and its address and login under Alerts. Alerts wait for it for a day."});
  }
  for (const auto& [name, rule] : alerts.rules) {
    const std::string problem = rule.enabled ? problem_of(rule, configuration) : "";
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
  std::vector<camera::StageStats> stages{
      {"alerts", events_.ledger()}, {"webhooks", webhook_sender_.ledger()}, {"mqtt", bridge_.ledger()}};
  if (const auto commands = bridge_.command_ledger(); commands.counts.offered > 0)
    stages.push_back({"mqtt.commands", commands});
  return stages;
}

}  // namespace watchword::alerts
