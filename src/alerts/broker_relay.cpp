#include "alerts/broker_relay.hpp"

#include "alerts/mqtt/bridge.hpp"
#include "base/log.hpp"

namespace watchword::alerts {

Problems BrokerRelay::problems() const {
  if (mono_now() >= complain_until_.load()) return {};
  return {{.kind = "mqtt.given_up",
           .message = "Alerts were given up in the last hour, because the MQTT broker did not take them in time.",
           .advice = "Check the broker. The events are still in History."}};
}

void BrokerRelay::configure(const config::Alerts& alerts) {
  const auto names = alerts.rules | std::views::keys;
  if (has_broker_ == alerts.mqtt.has_value() && std::ranges::equal(names, rules_)) return;
  has_broker_ = alerts.mqtt.has_value();
  rules_.assign(names.begin(), names.end());
  has_work_ = true;
  trim();
}

void BrokerRelay::pass_on(Bridge& bridge, std::int64_t last_event) {
  if (!has_work_.exchange(false) || has_broker_ != true) return;
  settle();
  if (mono_now() >= next_trim_) trim();
  const auto waiting = table_.for_broker(most_in_flight);
  if (waiting && waiting->empty() && in_flight_.empty()) return;
  has_work_ = true;
  if (!waiting || !bridge.status().value_or(BrokerStatus()).connected) return;

  for (const store::BrokerAlert& alert : *waiting) {
    if (alert.event > last_event || in_flight_.contains(alert.id)) continue;
    const auto acknowledged = in_flight_[alert.id] = std::make_shared<std::atomic<bool>>();
    // An alarm that comes late must not set off automations, so it has a topic of its own.
    const auto age = std::max(utc_now() - alert.created, UtcTime::duration());
    const bool late = age >= PublishQueue::oldest_news;
    bridge.publish_alert(alert.camera, late ? "alerts/late" : "alerts", alert.payload,
                         late || age < std::chrono::seconds(1) ? mono_now() : mono_now() - age,
                         [acknowledged] { *acknowledged = true; });
  }
}

void BrokerRelay::settle() {
  std::vector<std::int64_t> done;
  // One that the publish queue has dropped is published again.
  std::erase_if(in_flight_, [](const auto& entry) { return entry.second.use_count() == 1 && !*entry.second; });
  for (const auto& [id, acknowledged] : in_flight_) {
    if (*acknowledged) done.push_back(id);
  }
  if (done.empty() || !table_.remove_for_broker(done)) return;
  for (const std::int64_t id : done) in_flight_.erase(id);
}

void BrokerRelay::trim() {
  next_trim_ = mono_now() + std::chrono::minutes(1);
  const store::OutboxLimits limits = *has_broker_ ? store::OutboxLimits() : store::OutboxLimits{.pending = 0};
  const std::int64_t given_up = table_.trim(limits, rules_, utc_now()).value_or(0);
  if (given_up == 0) return;
  log::error("gave up {} alerts that no broker took", given_up);
  if (*has_broker_) complain_until_ = mono_now() + std::chrono::hours(1);
}

}  // namespace watchword::alerts
