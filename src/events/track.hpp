#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/geometry.hpp"
#include "base/time.hpp"

namespace watchword::events {

/// A track as one frame shows it.
struct TrackView {
  std::int64_t id = 0;
  std::string label;  ///< "unknown" until a model names it.
  float score = 0;
  Box box;
  bool confirmed = false;  ///< It raises events.
  bool still = false;      ///< It has not moved for some seconds. Only a live camera tells.
};

/// How well a frame shows a track: large, clearly recognised, and not cut off by the border. From 0 to about 1.
float picture_quality(const std::optional<TrackView>& track);

/// A whole frame that may become a visit's picture.
struct Portrait {
  std::int64_t track = 0;  ///< The one that it was taken for.
  UtcTime time;
  float quality = 0;
  std::string jpeg;
};

struct PathPoint {
  UtcTime time;
  Box box;

  bool operator==(const PathPoint&) const = default;
};

/// What a track did from its first sighting to its last.
struct TrackSummary {
  static constexpr std::size_t most_points = 64;

  /// Points come in the order of their times. Past the limit, the one goes that its neighbours predict best, so turns
  /// and stops stay.
  void add_point(PathPoint point);

  UtcTime start;
  std::vector<PathPoint> path;
  std::vector<std::string> zones;  ///< Each once, in the order entered.
  std::vector<std::string> lines;  ///< Each once, in the order crossed.

  bool operator==(const TrackSummary&) const = default;
};

}  // namespace watchword::events
