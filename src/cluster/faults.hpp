#pragma once

#include "cluster/roster.hpp"

namespace watchword::cluster {

/// Finds what is wrong with the cluster as a whole, and on the other nodes. It belongs to one thread.
class Faults {
 public:
  /// A new camera has its node well within this.
  static constexpr std::chrono::seconds time_to_place{3};

  /// `cameras` are those that should be running.
  Problems find(const Roster& roster, const std::string& self, const std::vector<std::string>& cameras);

 private:
  std::map<std::string, UtcTime> unplaced_since_;
};

}  // namespace watchword::cluster
