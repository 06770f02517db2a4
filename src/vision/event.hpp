#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "base/geometry.hpp"
#include "base/time.hpp"

namespace watchword::vision {

/// A track as one frame shows it.
struct TrackView {
  std::int64_t id = 0;
  std::string label;  ///< "unknown" until a model names it.
  float score = 0;
  Box box;
  bool confirmed = false;  ///< It has moved and has a wanted label, so it raises events.
};

/// A track raises nothing until it is confirmed, so an event may come this long after its own time.
inline constexpr Duration max_event_delay = std::chrono::seconds(30);

/// Gives a new track its number.
using NextTrackNumber = std::function<std::int64_t()>;

struct Event {
  /// motion.start, motion.end, object.start, object.end, zone.enter, zone.exit, zone.dwell, line.cross or
  /// scene.change.
  std::string type;
  MediaTime time;
  std::optional<TrackView> track;
  std::string zone;
  std::string line;
  std::string direction;  ///< left_to_right or right_to_left, which depend on how the line is drawn.
  std::string heading;    ///< The way that the crossing went in the picture: left, right, up or down.
};

}  // namespace watchword::vision
