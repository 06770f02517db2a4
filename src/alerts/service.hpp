#pragma once

#include "alerts/broker_relay.hpp"
#include "alerts/mqtt/bridge.hpp"
#include "alerts/webhook/sender.hpp"
#include "base/problem.hpp"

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

  std::optional<Broker> broker;
  std::map<std::string, store::WebhookRecord> webhooks;
  std::map<std::string, RuleStatus> rules;
};

/// Tells other systems what the cameras report. Each event is committed with its alerts. Those go on to the webhooks
/// and, by one worker that also passes on the events, to the broker. Safe on any thread.
class Service {
 public:
  static constexpr std::size_t most_events = 10'000;
  static constexpr std::size_t most_event_bytes = 8 << 20;

  /// `address` is the viewer's, for links when there is no `public_url`.
  Service(store::Database& database, config::SettingsStore& settings, camera::Fleet& fleet, std::string address);

  /// Events that wait get a moment to reach the broker. The alerts of later ones are sent by the next run.
  void stop();

  // These three also come after stop(), and never wait.

  /// By the rules of this moment.
  std::vector<store::Alert> alerts_for(const events::Event& event) const;

  void take_stored(const store::Entry& event);

  /// A setting, or a camera's state, has changed.
  void take_change() { changes_.put({}); }

  /// Posts once, and gives `tested` the receiver's fault, which is empty if it took the message. Never waits.
  void test_webhook(const std::string& webhook, std::function<void(const Result<std::string>&)> tested);

  /// Waits for the database.
  Result<Status> status();

  /// Of the webhooks, the broker and the rules. Never waits.
  Problems problems() const;

  std::vector<camera::StageStats> stages() const;

 private:
  std::shared_ptr<const camera::Fleet::Snapshot> catch_up();
  sched::Verdict pass_change_on();
  sched::Verdict pass_event_on(const store::Entry& event);
  std::string problem_of(const config::AlertRule& rule, const config::Configuration& configuration) const;

  const config::SettingsStore& settings_;
  camera::Fleet& fleet_;
  const std::string address_;
  WebhookSender webhook_sender_;
  BrokerRelay relay_;
  Bridge bridge_;

  std::mutex mutex_;
  std::map<std::string, RuleStatus> rules_;

  std::weak_ptr<const camera::Fleet::Snapshot> applied_;  ///< The worker's.
  sched::Lane worker_{"alerts", 1};
  sched::Stage<std::monostate> changes_;
  sched::Stage<store::Entry> events_;
  std::jthread relay_timer_;
};

}  // namespace watchword::alerts
