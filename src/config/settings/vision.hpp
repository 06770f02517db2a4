#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <vector>

#include "base/geometry.hpp"
#include "base/time.hpp"

namespace watchword::config {

struct Motion {
  int threshold = 15;          ///< The least change of brightness, out of 255, that can be motion.
  float min_area = 0.0005F;    ///< The smallest moving patch, as a fraction of the picture.
  std::vector<Polygon> masks;  ///< Motion inside these is ignored.

  bool operator==(const Motion&) const = default;
};

struct Tracker {
  Duration max_gap = std::chrono::seconds(2);  ///< How long a track outlives its last sighting.

  bool operator==(const Tracker&) const = default;
};

/// One detection loop.
struct Loop {
  bool enabled = true;
  int size = 0;              ///< The longest side of the model's input, in pixels; 0 lets the model choose.
  Duration interval{};       ///< The least time between two runs.
  float min_score = 0.3F;    ///< Weaker detections are dropped; those above can continue a track.
  float label_score = 0.4F;  ///< A detection this strong can start a track or label one.
  int tiles = 1;             ///< Sweep only: the picture is also searched as tiles by tiles overlapping parts.

  bool operator==(const Loop&) const = default;
};

struct Zone {
  std::string name;
  Polygon polygon;
  std::optional<Duration> dwell;
  std::vector<std::string> labels;  ///< Only these raise its events. Empty for all.

  bool operator==(const Zone&) const = default;
};

struct Line {
  std::string name;
  Point from;
  Point to;
  std::vector<std::string> labels;  ///< Only these raise its events. Empty for all.

  bool operator==(const Line&) const = default;
};

/// Which detections of one label are believed.
struct ObjectFilter {
  std::string label;
  float min_area = 0;  ///< Of the box, as a fraction of the picture.
  float max_area = 1;
  float min_score = 0;
  float max_score = 1;
  std::vector<Polygon> masks;  ///< A box whose foot is inside one is dropped.

  bool operator==(const ObjectFilter&) const = default;
};

/// A thing that a user has said is not what the model calls it.
struct Dismissal {
  std::string label;
  Box box;

  bool operator==(const Dismissal&) const = default;
};

/// Everything that tunes the analysis of one camera.
struct Vision {
  std::vector<std::string> labels{"person", "bicycle", "car", "motorcycle", "bus", "truck", "cat", "dog"};
  Motion motion;
  Tracker tracker;
  Loop region{.interval = std::chrono::milliseconds(200)};
  Loop sweep{.interval = std::chrono::seconds(2)};
  std::vector<Zone> zones;
  std::vector<Line> lines;
  std::vector<Polygon> privacy_masks;  ///< The analyzer's caller paints these out; see paint_out().
  std::vector<ObjectFilter> objects;
  std::vector<Dismissal> dismissed;

  bool operator==(const Vision&) const = default;
};

}  // namespace watchword::config
