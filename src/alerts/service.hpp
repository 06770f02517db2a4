#pragma once

#include <memory>
#include <nlohmann/json_fwd.hpp>

#include "camera/fleet.hpp"
#include "store/database.hpp"

namespace watchword::alerts {

/// Tells other systems what the cameras report. One worker takes stored events through the rules, and hands them to
/// the webhooks' outbox and the broker's mailbox, each of which has a thread of its own. Safe on any thread.
class Service {
 public:
  static constexpr std::size_t most_events = 10'000;
  static constexpr std::size_t most_event_bytes = 8 << 20;

  explicit Service(store::Database& database);
  ~Service();

  /// `fleet` must live until stop(). `address` is the viewer's, for links when there is no `public_url`.
  void start(camera::Fleet& fleet, const std::string& address);

  /// Events that wait get a moment to reach the outbox.
  void stop();

  // These two also come before start() and after stop(), and never wait.
  void take_stored(const store::Event& event);
  /// A setting, or a camera's state, has changed.
  void take_change();

  /// Queues `{type, timestamp, data}` for a webhook, durably, and so waits for the database. Calling it again with the
  /// same `key` sends nothing more.
  Result<> send_webhook(const std::string& webhook, const std::string& key, const std::string& type,
                        const nlohmann::json& data);

  /// Posts once, and gives `tested` the receiver's fault, which is empty if it took the message. Never waits.
  void test_webhook(const std::string& webhook, std::function<void(const Result<std::string>&)> tested);

  /// In the API's shape. It waits for the database.
  Result<nlohmann::json> status() const;

  std::vector<camera::StageStats> stages() const;

 private:
  struct State;

  const std::unique_ptr<State> state_;
};

}  // namespace watchword::alerts
