#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/time.hpp"
#include "vision/geometry.hpp"

namespace watchword::vision {

/// A track as one frame shows it.
struct TrackView {
  std::int64_t id = 0;
  std::string label;  ///< "unknown" until a model names it.
  float score = 0;
  Box box;
  bool confirmed = false;  ///< It has moved and has a wanted label, so it raises events.
};

struct Event {
  /// motion.start, motion.end, object.start, object.end, zone.enter, zone.exit, zone.dwell, line.cross or
  /// scene.change.
  std::string type;
  MediaTime time;
  std::optional<TrackView> track;
  std::string zone;
  std::string line;
  std::string direction;  ///< left_to_right or right_to_left.
};

}  // namespace watchword::vision
