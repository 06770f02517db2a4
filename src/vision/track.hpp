#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "vision/appearance.hpp"
#include "vision/trajectory.hpp"

namespace watchword::vision {

/// A box with this share of foreground holds something that is not background.
inline constexpr float min_foreground = 0.12F;

/// The place where a thing stands still. Its own pixels vouch for it there, long after the background absorbs it.
struct Rest {
  Box box;
  Pattern pattern;
  MediaTime checked;
  bool intact = true;     ///< The pattern was there at the last check.
  bool detected = false;  ///< The model has seen the thing here.
};

/// All that the tracker knows of one thing.
struct Track {
  std::int64_t id = 0;
  Trajectory path;
  Box origin;
  MediaTime born;
  MediaTime seen;
  MediaTime searched;  ///< When a model last looked at its place.

  std::string label;  ///< Empty until a model names it.
  std::map<std::string, float> votes;
  float score = 0;
  std::optional<Colours> colours;
  std::optional<Box> first_detection;
  int misses = 0;  ///< Searches in a row that did not find it.

  Point travel;          ///< The sum of the shifts measured in its pixels.
  bool carried = false;  ///< Its pixels were found in the newest frame.
  bool moved = false;
  bool confirmed = false;
  bool ended = false;

  Point pause_place;
  MediaTime pause_began;
  std::optional<Rest> rest;
  std::optional<MediaTime> redundant_since;  ///< Since when it has looked like a part of another track.

  Box box() const { return path.now().box(); }
  bool labelled() const { return !label.empty(); }
};

}  // namespace watchword::vision
