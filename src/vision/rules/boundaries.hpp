#pragma once

#include <optional>

#include "base/time.hpp"
#include "config/settings/vision.hpp"

namespace watchword::vision {

/// Where a track stands, and how far past a boundary it must be for that to count.
struct Footing {
  Point point;
  float margin = 0;
  MediaTime time;
};

/// Follows one track's side of one line.
class LineWatch {
 public:
  enum class Crossing { left_to_right, right_to_left };

  std::optional<Crossing> update(const config::Line& line, const Footing& footing);

  /// Its latest change of side was beyond the line's ends.
  bool went_around() const { return went_around_; }

 private:
  bool went_around_ = false;
  std::optional<Point> last_;
  std::optional<bool> settled_right_;
  bool passed_between_ends_ = false;  ///< At its latest change of side.
};

/// Follows one track in and out of one zone.
class ZoneWatch {
 public:
  enum class Change { enter, dwell, exit };

  std::optional<Change> update(const config::Zone& zone, const Footing& footing);
  bool inside() const { return entered_; }

  /// How long it must still stay for the zone's dwell event. Empty when none is due.
  std::optional<Duration> dwell_left(const config::Zone& zone, MediaTime now) const;

 private:
  std::optional<MediaTime> inside_since_;
  bool entered_ = false;
  bool dwelt_ = false;
};

}  // namespace watchword::vision
