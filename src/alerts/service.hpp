#pragma once

#include "alerts/broker_relay.hpp"
#include "alerts/mqtt/bridge.hpp"
#include "alerts/webhook/sender.hpp"
#include "base/problem.hpp"
#include "store/visit_outbox.hpp"

namespace watchword::alerts {

struct RuleStatus {
  // Since the start.
  std::uint64_t fired = 0;
  std::uint64_t suppressed = 0;  ///< By the cool-down.
  std::optional<UtcTime> last_fired;

  bool on_schedule = true;
  std::string problem;
};

struct Status {
  struct Broker {
    BrokerStatus connection;
    std::string topic;
  };

  std::string time_zone;
  std::size_t devices = 0;
  std::optional<Broker> broker;
  std::map<std::string, store::WebhookRecord> webhooks;
  std::map<std::string, RuleStatus> rules;
};

/// Tells other systems what the cameras report. Each event and visit is committed with its alerts. Those go on to the
/// webhooks and devices and, by one worker that also passes on the events, to the broker. Safe on any thread.
class Service {
 public:
  static constexpr std::size_t most_events = 10'000;
  static constexpr std::size_t most_event_bytes = 8 << 20;

  /// `address` is the viewer's, for links when there is no `public_url`.
  Service(store::Database& database, config::SettingsStore& settings, camera::Fleet& fleet, review::ModeService& modes,
          Keys& keys, Devices& devices, std::string address);

  /// Events that wait get a moment to reach the broker. The alerts of later ones are sent by the next run.
  void stop();

  // These also come after stop(), and never wait.

  /// By the rules of this moment.
  std::vector<store::Alert> alerts_for(const events::Event& event) const;

  void add_messages(const events::Visit& visit, store::VisitOutbox& outbox);
  Situation situation() const;

  void take_stored(const store::Entry& event);
  void take_visit(const events::Visit& visit);
  /// These rules have stored messages.
  void take_fired(const std::vector<std::string>& rules);

  /// A setting, the mode, a device or a camera's state has changed.
  void take_change() { changes_.put({}); }

  /// Posts once, and gives `tested` the receiver's fault, which is empty if it took the message. Never waits.
  void test_webhook(const std::string& webhook, std::function<void(const Result<std::string>&)> tested);

  /// The same for a device, which the caller's account must have subscribed.
  void test_device(const std::string& endpoint, const access::Caller& caller,
                   std::function<void(const Result<std::string>&)> tested);

  // These wait for the database.
  /// The public key that browsers subscribe with.
  Result<std::string> push_key();
  Result<> subscribe(Device device, const access::Caller& caller);
  Result<> unsubscribe(const std::string& endpoint, const access::Caller& caller);

  Result<Status> status();

  /// Of the webhooks, the broker and the rules. Never waits.
  Problems problems() const;

  std::vector<camera::StageStats> stages() const;

 private:
  std::shared_ptr<const camera::Fleet::Snapshot> catch_up();
  void post_test(const std::string& name, const config::Webhook& webhook, Json data,
                 std::function<void(const Result<std::string>&)> tested);
  Result<std::string> own_device(const std::string& endpoint, const access::Caller& caller) const;
  sched::Verdict pass_change_on();
  sched::Verdict pass_visit_on(const events::Visit& visit);
  sched::Verdict pass_event_on(const store::Entry& event);
  std::string problem_of(const config::AlertRule& rule, const config::Configuration& configuration) const;

  const config::SettingsStore& settings_;
  camera::Fleet& fleet_;
  const review::ModeService& modes_;
  Keys& keys_;
  Devices& devices_;
  const std::string address_;
  WebhookSender webhook_sender_;
  BrokerRelay relay_;
  Bridge bridge_;

  std::mutex mutex_;
  std::map<std::string, RuleStatus> rules_;
  /// What the latest transaction made of each visit. It counts once the visit is announced.
  std::map<std::int64_t, std::pair<std::vector<std::string>, std::vector<std::string>>> verdicts_;

  WebhookSender::Webhooks routes_;                        ///< The worker's.
  std::weak_ptr<const camera::Fleet::Snapshot> applied_;  ///< The worker's.
  sched::Lane worker_{"alerts", 1};
  sched::Stage<std::monostate> changes_;
  sched::Stage<store::Entry> events_;
  sched::Stage<events::Visit> visits_;
  std::jthread relay_timer_;
};

}  // namespace watchword::alerts
