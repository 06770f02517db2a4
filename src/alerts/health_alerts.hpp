#pragma once

#include <thread>

#include "alerts/payload.hpp"
#include "store/health_table.hpp"

namespace watchword::alerts {

/// Lets failures ripen. The time for which one is there adds up over its short breaks, so a camera that keeps dropping
/// out is told of, and once.
class HoldOff {
 public:
  struct Failure {
    Problem problem;
    UtcTime since;
    UtcTime seen;
    UtcTime::duration lasted{};
    bool stored = false;
  };

  /// `present` is by key.
  void note(const std::map<std::string, Problem>& present, UtcTime::duration delay, UtcTime now);

  /// Those that have lasted for the delay, and are either there now or not yet stored.
  std::map<std::string, Failure> ripe(UtcTime::duration delay) const;
  void mark_stored(const std::string& key) { failures_.at(key).stored = true; }

 private:
  std::map<std::string, Failure> failures_;
  UtcTime noted_;
};

/// Tells of failures and of their ends, on its own thread.
class HealthAlerts {
 public:
  struct Parts {
    std::function<Problems()> problems;  ///< This node's own, and those of the whole cluster.
    std::function<Situation()> situation;
    std::function<void(const std::vector<std::string>& rules)> stored;
  };

  HealthAlerts(store::Database& database, Parts parts);

  void stop() { thread_ = {}; }

 private:
  void look();

  store::HealthTable table_;
  const bool shared_;
  const Parts parts_;
  const UtcTime started_ = utc_now();
  HoldOff hold_off_;
  MonoTime next_round_;
  std::jthread thread_;
};

}  // namespace watchword::alerts
