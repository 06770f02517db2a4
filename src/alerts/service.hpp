#pragma once

#include <memory>
#include <nlohmann/json_fwd.hpp>

#include "base/problem.hpp"
#include "camera/fleet.hpp"
#include "store/database.hpp"

namespace watchword::alerts {

/// Tells other systems what the cameras report. While it lives, the database commits each event with its alerts. Those
/// go on to the webhooks and, by one worker that also passes on the events, to the broker. Safe on any thread.
class Service {
 public:
  static constexpr std::size_t most_events = 10'000;
  static constexpr std::size_t most_event_bytes = 8 << 20;

  explicit Service(store::Database& database);
  ~Service();

  /// Events wait for this, since it brings the rules. `fleet` must live until stop(). `address` is the viewer's, for
  /// links when there is no `public_url`.
  void start(camera::Fleet& fleet, const std::string& address);

  /// Events that wait get a moment to reach the broker. The alerts of later ones are sent by the next run.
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

  /// Of the webhooks, the broker and the rules. Never waits.
  Problems problems() const;

  std::vector<camera::StageStats> stages() const;

 private:
  struct State;

  const std::unique_ptr<State> state_;
};

}  // namespace watchword::alerts
