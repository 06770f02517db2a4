#pragma once

#include "store/outbox.hpp"

namespace watchword::store {

/// What one rule sends about one event.
struct Alert {
  std::string rule;
  std::string subject;  ///< A rule has a cool-down for each camera and subject.
  Duration cooldown{};
  std::vector<WebhookMessage> messages;
  std::string broker_payload;  ///< Empty when there is no broker.
};

/// Adds an alert as part of the transaction that stores its event. False if the cool-down suppresses it.
bool add_alert(Transaction& sql, const Alert& alert, const events::Event& event, const std::string& node);

/// The same, whatever the cool-down. `camera` is empty and `event` zero where there is none.
void add_messages(Transaction& sql, const Alert& alert, const std::string& camera, std::int64_t event,
                  const std::string& node);

/// An alert that the broker has not acknowledged.
struct BrokerAlert {
  std::int64_t id = 0;
  std::string camera;
  std::int64_t event = 0;
  UtcTime created;
  std::string payload;
};

/// The rules' cool-downs, and the alerts that wait for this node's broker. Safe on many threads; every call may block.
class AlertTable {
 public:
  explicit AlertTable(Database& database) : database_(database) {}

  /// Oldest first.
  Result<std::vector<BrokerAlert>> for_broker(int limit) const;
  Result<> remove_for_broker(std::span<const std::int64_t> ids);

  /// Gives up the broker's alerts that are past the limits on what is pending, and gives their number. Forgets the
  /// cool-downs of the rules that are not named.
  Result<std::int64_t> trim(const OutboxLimits& limits, const std::vector<std::string>& rules, UtcTime now);

 private:
  Database& database_;
};

}  // namespace watchword::store
