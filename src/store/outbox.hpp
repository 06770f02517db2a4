#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/json_object.hpp"
#include "store/database.hpp"

namespace watchword::store {

class Transaction;
class Value;

/// Something to send to one webhook.
struct WebhookMessage {
  static constexpr std::size_t max_payload_bytes = std::size_t{1} << 20;

  std::string webhook;
  std::string key;      ///< While the outbox remembers a key for this webhook, another message with it is not added.
  std::string payload;  ///< JSON.
  std::string rule;     ///< Empty unless it is an alert.
  std::int64_t event = 0;
  std::string thread;  ///< Messages to one webhook that share this leave in order, retries and all.
};

/// A webhook's body, in the shape that Standard Webhooks recommends.
inline std::string webhook_payload(const std::string& type, UtcTime time, const Json& data) {
  return json_text({{"type", type}, {"timestamp", format_rfc3339(time)}, {"data", data}});
}

/// A message in the outbox, and how it has fared.
struct Delivery {
  std::int64_t id = 0;
  std::string message;  ///< The id that the receiver sees, made from the webhook and the key.
  std::string webhook;
  std::string rule;
  std::int64_t event = 0;
  UtcTime created;
  std::string state;  ///< pending, delivered or failed.
  std::int64_t attempts = 0;
  std::optional<UtcTime> next_attempt;
  std::string error;
  std::string payload;  ///< Only in a claim.
};

struct WebhookRecord {
  std::int64_t pending = 0;
  std::string last_error;  ///< Of the latest attempt or test.
  std::optional<UtcTime> last_success;
};

struct OutboxLimits {
  std::int64_t pending = 10'000;  ///< For each webhook.
  UtcTime::duration pending_age = std::chrono::days(1);
  std::int64_t finished = 10'000;
  UtcTime::duration finished_age = std::chrono::days(7);
};

/// Adds a message as part of a transaction that writes. False if its key is there already. Throws as the transaction's
/// calls do, and Refused for a payload that is too large.
bool add_to_outbox(Transaction& sql, const WebhookMessage& message, UtcTime now);

/// Of the messages that meet an SQL condition, and gives their number. `error` is SQL too. A finished message's payload
/// is not kept: it may hold speech, which has a retention of its own.
std::int64_t give_up_pending(Transaction& sql, const std::string& error, const std::string& condition,
                             const std::vector<Value>& values);

/// The messages that wait for their webhooks, and the record of those that are done. Safe on many threads, and for
/// servers that share the database; every call may block.
class Outbox {
 public:
  explicit Outbox(Database& database) : database_(database) {}

  /// Adds all or none.
  Result<> add(std::span<const WebhookMessage> messages, UtcTime now);

  /// The webhooks that have a message due, each with whether one of those is untried.
  Result<std::map<std::string, bool>> due(UtcTime now) const;

  /// Takes the message that has been due longest, and counts an attempt. Nobody else gets it before `lease_end`.
  Result<std::optional<Delivery>> claim(const std::string& webhook, bool untried_only, UtcTime now, UtcTime lease_end);

  // These end a claim. Only a success counts once another has claimed the message.
  Result<> mark_delivered(const Delivery& claimed, UtcTime now);
  /// With no `retry`, the message has failed for good.
  Result<> mark_failed(const Delivery& claimed, const std::string& error, UtcTime now, std::optional<UtcTime> retry);

  /// Makes due at once the messages that this data folder has claimed and not finished with.
  Result<> release_claims(UtcTime now);

  /// Makes due at once the messages that wait for a retry.
  Result<> hasten(const std::string& webhook, UtcTime now);

  /// `error` is empty for a success.
  Result<> note_test(const std::string& webhook, const std::string& error);

  /// The webhooks whose latest attempt or test failed, each with the cause.
  Result<std::map<std::string, std::string>> faults() const;

  /// Fails all that waits for a webhook, and gives the number.
  Result<std::int64_t> abandon(const std::string& webhook, const std::string& why);

  struct Trimmed {
    std::int64_t expired = 0;
    std::int64_t evicted = 0;
  };

  /// Fails the waiting messages that are past the limits, and forgets the finished ones that are.
  Result<Trimmed> trim(const OutboxLimits& limits, UtcTime now);

  /// Newest first.
  Result<std::vector<Delivery>> recent(int limit) const;
  Result<std::map<std::string, WebhookRecord>> records(const std::vector<std::string>& webhooks) const;

 private:
  Database& database_;
};

}  // namespace watchword::store
