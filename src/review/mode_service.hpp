#pragma once

#include <thread>

#include "config/settings_store.hpp"
#include "review/mode_rules.hpp"
#include "store/database.hpp"

namespace watchword::review {

/// The mode and the snoozes as of one moment.
struct ModeState {
  /// Whether messages about this camera's visits and events are held back.
  bool is_snoozed(const std::string& camera) const { return snoozes.contains("") || snoozes.contains(camera); }
  const config::Mode& settings() const { return modes.at(mode.name); }

  config::Configuration configuration;
  config::Modes modes;
  ModeInForce mode;
  bool held = false;
  std::map<std::string, UtcTime> snoozes;  ///< Their ends, by camera. "" stands for all.
};

/// Keeps the chosen mode and the snoozes in the database, for all nodes, and follows the clock. Safe on any thread.
/// state() and grouping() never wait; the rest wait for the database and for the subscribers.
class ModeService {
 public:
  static constexpr std::chrono::days longest_snooze{30};

  ModeService(store::Database& database, config::SettingsStore& settings);

  std::shared_ptr<const ModeState> state() const;
  events::Grouping grouping() const;

  /// Takes up what is stored. Call it before the cameras start, and whenever another node may have changed it.
  Result<> refresh();
  /// The name may be in any case.
  Result<> choose(const std::string& mode, bool held = false);
  /// An empty `camera` stands for all. A length of zero ends the snooze.
  Result<> snooze(const std::string& camera, Duration length);

  /// Called after the mode, a snooze or the settings have changed, for one change at a time.
  [[nodiscard]] Subscription subscribe(std::function<void(const ModeState&)> apply) {
    return changed_.subscribe(std::move(apply));
  }

 private:
  struct Stored {
    static Result<Stored> parse(const std::string& text);
    std::string text() const;

    Selection chosen;
    std::map<std::string, UtcTime> snoozes;
  };

  Result<> change(const std::function<void(Stored&)>& edit);
  /// Needs `change_mutex_`.
  void publish(bool even_if_same = false);

  store::Database& database_;
  const config::SettingsStore& settings_;
  Signal<ModeState> changed_;
  std::mutex store_mutex_;  ///< Keeps an older read from landing after a newer write. The clock does not wait for it.
  std::mutex change_mutex_;
  Stored stored_;
  mutable std::mutex mutex_;
  std::shared_ptr<const ModeState> state_;
  Subscription subscription_;
  std::jthread clock_;
};

}  // namespace watchword::review
