#pragma once

#include <map>

#include "events/grouping.hpp"
#include "store/sql.hpp"

namespace watchword::store {

/// Private to this module. Brings the visits up to date with one transaction's events, and writes each once, at the
/// end. All that it knows comes from the rows, so a restart or another node goes on where it left off.
class VisitCommit {
 public:
  VisitCommit(Transaction& sql, events::Grouping grouping) : sql_(sql), grouping_(std::move(grouping)) {}

  void add(const events::Sign& sign);

  /// Whether there are visits after which it has been quiet for long enough.
  static bool has_finished(Transaction& sql);
  /// Ends those.
  void close_finished();

  /// Gives the visits that are new or have a new revision, with their words.
  std::vector<events::Visit> write();

 private:
  struct Camera {
    std::list<events::Visit> visits;
    std::optional<TimeRange> known;  ///< No stored visit that is missing from the list matters to a sign in this range.
  };

  void load_round(Camera& camera, const events::Event& event);
  events::Visit& take(const Row& row);

  Transaction& sql_;
  const events::Grouping grouping_;
  std::map<std::string, Camera> cameras_;
  std::map<std::int64_t, events::Visit> stored_;
  std::map<const events::Visit*, std::shared_ptr<const events::Portrait>> portraits_;
};

}  // namespace watchword::store
