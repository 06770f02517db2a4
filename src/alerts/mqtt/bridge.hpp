#pragma once

#include "alerts/mqtt/client.hpp"
#include "alerts/mqtt/layout.hpp"
#include "camera/fleet.hpp"

namespace watchword::alerts {

/// Mirrors the cameras at the broker, and obeys its switches. configure(), stop() and the ways to publish come from
/// one thread at a time; the rest from any. Only configure() and stop() wait, when they end a connection.
class Bridge {
 public:
  static constexpr std::size_t most_commands = 100;

  Bridge(config::SettingsStore& store, camera::Fleet& fleet, review::ModeService& modes,
         const store::Database& database);
  ~Bridge() { stop(); }

  /// Connects, reconnects or leaves, as the configuration says.
  void configure(const camera::Fleet::Snapshot& snapshot, const Sender& sender);
  /// Publishes whether each camera is online, the mode, the snoozes and the storage's health.
  void show_states(const camera::Fleet::Snapshot& snapshot);
  /// `rules` are those that it fired.
  void publish(const events::Event& event, std::span<const std::string> rules, const Sender& sender);
  void publish(const events::Visit& visit, const Sender& sender);
  /// `leaf` follows the camera's topic, or with no camera the server's. If the message is dropped, `acknowledged` is
  /// destroyed without a call.
  void publish_alert(const std::string& camera, const std::string& leaf, std::string payload, MonoTime since,
                     std::function<void()> acknowledged);
  void stop();

  /// Whether show_states() has news of the storage.
  bool is_outdated() const { return status() && storage_is_well_ != fleet_.storage_problems().empty(); }

  /// Empty when there is no broker.
  std::optional<BrokerStatus> status() const;
  sched::LedgerSnapshot ledger() const { return ledger_->snapshot(); }
  sched::LedgerSnapshot command_ledger() const { return commands_.ledger(); }

 private:
  struct Command {
    std::string topic;
    std::string payload;
  };

  void connect(const config::Mqtt& settings);
  void disconnect(bool for_good);
  void show_gauges(const std::string& camera);
  void withdraw_unmasked_pictures(const config::Configuration& configuration);
  void show_pictures(const events::Event& event);
  sched::Verdict obey(const Command& command);
  Result<> act(const Layout::Action& action, std::string_view payload);

  config::SettingsStore& store_;
  camera::Fleet& fleet_;
  review::ModeService& modes_;
  const store::Database& database_;
  const std::shared_ptr<sched::Ledger> ledger_ = std::make_shared<sched::Ledger>();
  std::map<std::string, Tally> tallies_;
  std::map<std::string, std::vector<Polygon>> masks_;  ///< That the broker's pictures have, by camera.
  std::optional<config::Mqtt> settings_;
  std::atomic<bool> storage_is_well_ = true;
  std::map<std::string, UtcTime> last_visits_;
  std::shared_ptr<PublishQueue> queue_;

  mutable std::mutex mutex_;  ///< For other threads to read these two.
  std::shared_ptr<const Layout> layout_;
  std::unique_ptr<BrokerClient> client_;

  sched::Lane switching_{"switches", 1};  ///< A change waits for cameras and the disk.
  sched::Stage<Command> commands_;
};

}  // namespace watchword::alerts
