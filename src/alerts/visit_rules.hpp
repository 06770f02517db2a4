#pragma once

#include "alerts/payload.hpp"
#include "store/visit_outbox.hpp"

/// Which visits are told of, and when their messages are updated. No threads and no I/O.
namespace watchword::alerts {

/// What the database knows beside the visit.
struct VisitPast {
  store::VisitRecords records;
  store::VisitRecords records_before;  ///< Of the camera's previous visit.
  UtcTime last_trigger;
};

struct VisitNews {
  store::Alert alert;
  store::VisitRecords records;  ///< Those that have changed.
  std::vector<std::string> fired;
  std::vector<std::string> suppressed;  ///< The rules for which it is the same visitor going on.
};

// A message gets at most this many updates of each kind, and one more when its visit ends.
inline constexpr int most_picture_updates = 2;
inline constexpr int most_word_updates = 4;
inline constexpr int most_rings = 3;

/// What this revision of a visit calls for.
VisitNews judge_visit(const Situation& situation, const events::Visit& visit, const VisitPast& past);

}  // namespace watchword::alerts
