#pragma once

#include <map>

#include "store/event_pruning.hpp"

namespace watchword::archive {

/// Logs what pruning removes, and why: the first of each kind at once, and then a sum every ten minutes, or sooner if
/// much goes. One caller at a time.
class PruneLog {
 public:
  PruneLog() = default;
  PruneLog(const PruneLog&) = delete;
  ~PruneLog() { flush(); }

  /// `reason` ends the line, as in "past storage.max_age".
  void add(const store::Recording& file, const std::string& reason);
  void add(const store::Pruned& pruned);

  void write_due(MonoTime now);

  /// Writes all, and lets the next of each kind be logged at once.
  void flush();

 private:
  struct Sum {
    std::int64_t count = 0;
    std::uint64_t bytes = 0;
    std::optional<TimeRange> footage;
    MonoTime due;
  };

  std::map<std::pair<std::string, std::string>, Sum> sums_;  ///< By camera or kind, and reason.
};

}  // namespace watchword::archive
