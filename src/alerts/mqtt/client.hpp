#pragma once

#include <thread>

#include "alerts/mqtt/publish_queue.hpp"
#include "config/alert_settings.hpp"

namespace watchword::alerts {

struct BrokerStatus {
  bool connected = false;
  std::string error;
};

/// Keeps a connection to one broker on its own thread, and empties a publish queue into it. A connection that fails is
/// replaced. The destructor gives what waits a moment to leave, and joins.
class BrokerClient {
 public:
  struct Options {
    config::Mqtt settings;
    std::string client_id;
    std::string will_topic;  ///< Becomes "offline" if the connection breaks.
    std::vector<std::string> subscriptions;
    std::vector<std::string> swept;  ///< What the broker retains here and the publish queue does not own is cleared.
    /// Hears live messages only, since a retained command would be obeyed at every connection. It must not wait.
    std::function<void(const std::string& topic, std::string_view payload)> receive;
  };

  BrokerClient(Options options, std::shared_ptr<PublishQueue> queue);

  BrokerStatus status() const;

 private:
  class Session;

  void run(const std::stop_token& stop);
  void set_status(const BrokerStatus& status);

  const Options options_;
  const std::shared_ptr<PublishQueue> queue_;
  mutable std::mutex mutex_;
  BrokerStatus status_;
  std::jthread thread_;
};

}  // namespace watchword::alerts
