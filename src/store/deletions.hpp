#pragma once

#include "store/database.hpp"

namespace watchword::store {

/// A range of one camera's time that an admin has deleted.
struct Deletion {
  std::string camera;
  TimeRange range;
};

/// What lies in a range, or reaches into it.
struct RangeContents {
  std::int64_t events = 0;
  std::int64_t visits = 0;
  std::int64_t stars = 0;
  std::int64_t shares = 0;
};

/// A deletion has a row for each node until that node has carried it out, so neither a crash nor a node that is down
/// leaves it half done. Safe on many threads; every call may block.
class Deletions {
 public:
  /// Words, and footage that waited in memory, are stored this late. A recent range is deleted again after it.
  static constexpr std::chrono::minutes latest_arrival{2};

  explicit Deletions(const Database& database) : database_(database) {}

  Result<RangeContents> survey(const Deletion& deletion) const;

  /// Revokes the share links that reach into it. It is refused if a star does. This node is always among `nodes`.
  Result<> add(const Deletion& deletion, std::set<std::string> nodes) const;

  /// What this node has to carry out by now.
  Result<std::vector<Deletion>> due(UtcTime now) const;

  /// Removes its events, words, tracks and visits, with their pictures, a few at a time.
  Result<> remove_records(const Deletion& deletion) const;

  /// This node has carried it out, beginning at `begun`.
  Result<> finish(const Deletion& deletion, UtcTime begun) const;

  /// The ids of the nodes that have yet to carry out a deletion which reaches into this one. This node's is empty.
  Result<std::set<std::string>> pending(const Deletion& deletion) const;

 private:
  const Database& database_;
};

}  // namespace watchword::store
