#include "alerts/service.hpp"

#include "alerts/push/web_push.hpp"
#include "alerts/rules.hpp"
#include "alerts/visit_rules.hpp"
#include "base/log.hpp"
#include "base/wait.hpp"
#include "config/webhooks.hpp"

namespace watchword::alerts {
namespace {

using namespace std::chrono_literals;

void report_exception(std::string_view what) { log::error("alerts: {}", what); }

sched::Admission admit_to_worker(const sched::Backlog& backlog) {
  const bool room = backlog.count < Service::most_events && backlog.bytes < Service::most_event_bytes;
  return room ? sched::Admission::append : sched::Admission::refuse;
}

}  // namespace

Service::Service(store::Database& database, config::SettingsStore& settings, camera::Fleet& fleet,
                 review::ModeService& modes, Keys& keys, Devices& devices, std::string address)
    : settings_(settings),
      fleet_(fleet),
      modes_(modes),
      keys_(keys),
      devices_(devices),
      address_(std::move(address)),
      webhook_sender_(database, {database, settings, fleet, keys, devices}),
      relay_(database),
      bridge_(settings, fleet, modes, database),
      changes_(
          worker_, [this](std::monostate, std::stop_token) { return pass_change_on(); }, report_exception),
      events_(
          worker_, [this](const store::Entry& event, std::stop_token) { return pass_event_on(event); },
          report_exception),
      visits_(
          worker_, [this](const events::Visit& visit, std::stop_token) { return pass_visit_on(visit); },
          report_exception),
      relay_timer_([this](const std::stop_token& stop) {
        sched::named_thread("alerts-timer")();
        while (sleep_until(mono_now() + 1s, stop)) {
          if (relay_.has_work() || bridge_.is_outdated()) take_change();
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
  visits_.close();
  changes_.close();
  bridge_.show_states(*fleet_.snapshot());
  bridge_.stop();
  relay_.settle();
  webhook_sender_.stop();
}

std::vector<store::Alert> Service::alerts_for(const events::Event& event) const {
  if (modes_.state()->configuration.alerts().rules.empty()) return {};
  return find_alerts(situation(), event);
}

Situation Service::situation() const {
  const auto state = modes_.state();
  Situation now{state, {state->configuration, address_, &keys_}};
  for (const auto& [name, webhook] : now.alerts().webhooks) now.receivers.push_back({name, takes_updates(webhook)});
  if (now.alerts().mqtt) now.receivers.push_back({broker_receiver});
  for (auto& [device, receiver] : devices_.current(now.alerts())) now.receivers.push_back(std::move(receiver));
  return now;
}

void Service::add_messages(const events::Visit& visit, store::VisitOutbox& outbox) {
  const Situation now = situation();
  if (now.rules_for(config::visit_type, visit.camera).empty()) return;
  VisitPast past{outbox.records(visit)};
  if (std::ranges::any_of(visit.visitors, [](const events::Visitor& each) { return each.absence.has_value(); }))
    past.records_before = outbox.records_before(visit);
  if (!visit.triggers.empty()) past.last_trigger = outbox.last_trigger(visit);
  VisitNews news = judge_visit(now, visit, past);
  for (const auto& [receiver, state] : news.records) outbox.record(visit, receiver, state);
  outbox.add(visit, news.alert);

  const std::scoped_lock lock(mutex_);
  // Those of transactions that failed are never taken.
  if (verdicts_.size() >= most_events) verdicts_.clear();
  verdicts_.erase(visit.id);
  if (!news.records.empty()) verdicts_[visit.id] = {std::move(news.fired), std::move(news.suppressed)};
}

void Service::take_visit(const events::Visit& visit) {
  std::unique_lock lock(mutex_);
  if (const auto verdict = verdicts_.extract(visit.id)) {
    for (const std::string& rule : verdict.mapped().second) ++rules_[rule].suppressed;
    lock.unlock();
    take_fired(verdict.mapped().first);
  } else {
    lock.unlock();
  }
  if (!modes_.state()->configuration.alerts().mqtt) return;
  visits_.offer(visit, visit.text.size() + (visit.visitors.size() * sizeof(events::Visitor)), admit_to_worker);
}

void Service::take_fired(const std::vector<std::string>& rules) {
  {
    const std::scoped_lock lock(mutex_);
    for (const std::string& rule : rules) {
      ++rules_[rule].fired;
      rules_[rule].last_fired = utc_now();
    }
  }
  webhook_sender_.note_added(1);
  relay_.note_added();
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
  events_.offer(event, bytes, admit_to_worker);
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
  bridge_.configure(*snapshot, {configuration, address_, &keys_});
  relay_.configure(configuration.alerts());
  return snapshot;
}

sched::Verdict Service::pass_change_on() {
  const auto snapshot = catch_up();
  WebhookSender::Webhooks routes = snapshot->configuration.alerts().webhooks;
  for (const auto& [device, receiver] : devices_.current(snapshot->configuration.alerts()))
    routes[receiver.name] = {device.endpoint};
  if (std::exchange(routes_, routes) != routes) webhook_sender_.configure(std::move(routes));
  bridge_.show_states(*snapshot);
  // An alert must not overtake the states that its event sets.
  if (events_.ledger().counts.queued == 0) relay_.pass_on(bridge_);
  return sched::Verdict::completed;
}

sched::Verdict Service::pass_event_on(const store::Entry& event) {
  bridge_.publish(event, event.fired, {catch_up()->configuration, address_, &keys_});
  if (!event.fired.empty()) relay_.pass_on(bridge_, event.id);
  return sched::Verdict::completed;
}

sched::Verdict Service::pass_visit_on(const events::Visit& visit) {
  bridge_.publish(visit, {catch_up()->configuration, address_, &keys_});
  take_change();  // Its alert follows the events that wait.
  return sched::Verdict::completed;
}

void Service::test_webhook(const std::string& webhook, std::function<void(const Result<std::string>&)> tested) {
  const config::Configuration configuration = settings_.current();
  const auto& webhooks = configuration.alerts().webhooks;
  if (!webhooks.contains(webhook)) return tested(fail(Fault::not_found, "there is no webhook \"{}\"", webhook));
  post_test(webhook, webhooks.at(webhook), {{"webhook", webhook}}, std::move(tested));
}

void Service::test_device(const std::string& endpoint, const access::Caller& caller,
                          std::function<void(const Result<std::string>&)> tested) {
  const auto name = own_device(endpoint, caller);
  if (!name) return tested(std::unexpected(name.error()));
  post_test(*name, {endpoint}, {{"id", "test"}}, std::move(tested));
}

Result<std::string> Service::own_device(const std::string& endpoint, const access::Caller& caller) const {
  for (const auto& [device, receiver] : devices_.current(settings_.current().alerts())) {
    if (device.endpoint == endpoint && device.user == caller.name) return receiver.name;
  }
  return fail(Fault::not_found, "this account has no such subscription");
}

Result<std::string> Service::push_key() {
  return keys_.refresh(true).and_then([&]() -> Result<std::string> {
    const auto secrets = keys_.secrets();
    if (secrets.empty()) return fail(Fault::unavailable, "the key for notifications cannot be read");
    return push_public_key(secrets.front());
  });
}

Result<> Service::subscribe(Device device, const access::Caller& caller) {
  return push_key()
      .and_then([&](const std::string& key) {
        device.server_key = key;
        return devices_.add(std::move(device), caller, settings_.current().alerts());
      })
      .transform([&] { take_change(); });
}

Result<> Service::unsubscribe(const std::string& endpoint, const access::Caller& caller) {
  const auto name = own_device(endpoint, caller);
  return name ? devices_.remove(*name).transform([&] { take_change(); }) : Result<>();
}

void Service::post_test(const std::string& name, const config::Webhook& webhook, Json data,
                        std::function<void(const Result<std::string>&)> tested) {
  data.update({{"node", settings_.current().server().node}, {"summary", "A test from Watchword"}});
  webhook_sender_.test(name, webhook, store::webhook_payload("test", utc_now(), data),
                       [tested = std::move(tested)](const Result<Receipt>& receipt) {
                         tested(receipt.transform([](const Receipt& given) { return given.error; }));
                       });
}

std::string Service::problem_of(const config::AlertRule& rule, const config::Configuration& configuration) const {
  for (const std::string& mode : rule.modes) {
    if (!modes_.state()->modes.contains(mode)) return formatted("there is no mode \"{}\"", mode);
  }
  return find_problem(rule, configuration.cameras(), [this](const std::string& model) {
    const auto detector = fleet_.find_detector(model);
    return detector ? detector->labels() : std::vector<std::string>();
  });
}

Result<Status> Service::status() {
  const config::Configuration configuration = settings_.current();
  const config::Alerts& alerts = configuration.alerts();
  Status status{std::string(config::time_zone_named(alerts.time_zone).name()), devices_.current(alerts).size()};
  if (alerts.mqtt) {
    status.broker = {bridge_.status().value_or(BrokerStatus()), Topics(*alerts.mqtt, configuration.server().node).base};
  }
  for (const auto& [name, rule] : alerts.rules) {
    std::unique_lock lock(mutex_);
    RuleStatus& shown = status.rules[name] = rules_[name];
    lock.unlock();
    shown.on_schedule = is_on_schedule(rule, utc_now(), alerts.time_zone);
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
  std::ranges::move(keys_.problems(), std::back_inserter(found));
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
  if (const auto visits = visits_.ledger(); visits.counts.offered > 0) stages.push_back({"mqtt.visits", visits});
  if (const auto commands = bridge_.command_ledger(); commands.counts.offered > 0)
    stages.push_back({"mqtt.commands", commands});
  return stages;
}

}  // namespace watchword::alerts
