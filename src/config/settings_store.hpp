#pragma once

#include <mutex>

#include "base/signal.hpp"
#include "config/configuration.hpp"

namespace watchword::config {

/// Holds the settings in force, and makes changes to them one at a time. Safe on any thread. current() never waits;
/// the rest wait for the database and for the subscribers.
class SettingsStore {
 public:
  using Edit = std::function<Result<Configuration>(const Configuration&)>;

  /// Fails as a conflict if another node has saved since the last CatchUp.
  using Save = std::function<Result<>(const Configuration& before, const Configuration& after)>;

  /// Gives the configuration with what other nodes have saved since, if they have.
  using CatchUp = std::function<Result<std::optional<Configuration>>(const Configuration&)>;

  SettingsStore(Configuration configuration, Save save, CatchUp catch_up)
      : save_(std::move(save)), catch_up_(std::move(catch_up)), current_(std::move(configuration)) {}

  Configuration current() const;

  /// Edits, saves, and returns once every subscriber has applied the result. A failure changes nothing.
  Result<Configuration> change(const Edit& edit);

  /// Applies what other nodes have saved.
  Result<> catch_up();

  /// Changes are refused from now on.
  void close();

  [[nodiscard]] Subscription subscribe(std::function<void(const Configuration&)> apply) {
    return changed_.subscribe(std::move(apply));
  }

 private:
  Result<> take_up_saved();
  void publish(const Configuration& configuration);

  const Save save_;
  const CatchUp catch_up_;
  Signal<Configuration> changed_;

  std::mutex change_mutex_;
  bool closed_ = false;

  mutable std::mutex mutex_;
  Configuration current_;
};

}  // namespace watchword::config
