#pragma once

#include <functional>
#include <list>

#include "events/visit.hpp"

/// How events form visits. No threads and no I/O; an event's own time is the clock, so a replay gives the same visits.
namespace watchword::events {

struct VisitLimits {
  Duration gap = std::chrono::seconds(20);
  Duration max_length = std::chrono::minutes(5);

  bool operator==(const VisitLimits&) const = default;
};

/// Whether an event makes its visit an alert. `visitor` is null for words and triggers.
using IsAlerting = std::function<bool(const Event& event, const Visitor* visitor)>;

/// People, watchwords and triggers.
bool is_usually_alerting(const Event& event, const Visitor* visitor);

struct Grouping {
  VisitLimits limits;
  IsAlerting is_alerting = is_usually_alerting;
};

/// An event, or a sighting of its track.
struct Sign {
  const Event& event;
  bool is_sighting = false;
  std::vector<std::string> zones;  ///< That the track is in.

  /// False for what never touches a visit, such as motion or a parked car.
  bool matters() const;
};

/// Adds the sign to the visit that it belongs to, or to a new one, and gives that visit. Null if there is none.
/// `visits` are one camera's, by their starts, and hold at least the two before the sign's time and the two after.
/// The one before a new visit may be shortened, so that they never overlap.
Visit* group(std::list<Visit>& visits, const Sign& sign, const Grouping& grouping);

}  // namespace watchword::events
