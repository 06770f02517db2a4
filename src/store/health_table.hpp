#pragma once

#include "store/alert_table.hpp"

namespace watchword::store {

/// A failure that receivers have been told of.
struct ToldFailure {
  std::string key;
  std::string details;
  bool is_local = false;  ///< Only this node can see it, and so only this node can say that it has ended.
  std::string camera;     ///< Not stored: it says where the broker's message goes.
};

/// Keeps which failures have been told of, so that all nodes and runs together tell of each once. Every call may block.
class HealthTable {
 public:
  /// The messages for a failure that begins or ends. It may fill in `camera`, and runs inside a transaction.
  using Tell = std::function<Alert(ToldFailure& failure, bool ended)>;

  explicit HealthTable(Database& database) : database_(database) {}

  /// Notes that these are there now, and tells of those that are new. Gives the number of those.
  Result<int> note(const std::vector<ToldFailure>& failures, const Tell& tell, UtcTime now);

  /// Ends the failures that no node has seen for `quiet`, which doubles with each recent relapse, up to `longest`.
  /// `unripe` are the keys of those that are there but too young to be told of. Nothing counts as unseen before
  /// `watching_since`. Gives their number.
  Result<int> end_unseen(const std::vector<std::string>& unripe, UtcTime::duration quiet, UtcTime::duration longest,
                         UtcTime watching_since, const Tell& tell, UtcTime now);

 private:
  Database& database_;
};

}  // namespace watchword::store
