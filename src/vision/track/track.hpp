#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "vision/detect/detector.hpp"
#include "vision/track/rest.hpp"
#include "vision/track/trajectory.hpp"

namespace watchword::vision {

/// A box with this share of foreground holds something that is not background.
inline constexpr float min_foreground = 0.12F;

/// A sighting this recent still says where a thing is.
inline constexpr Duration fresh_sighting = std::chrono::milliseconds(300);

/// All that the tracker knows of one thing.
struct Track {
  std::int64_t id = 0;
  Trajectory path;
  Box origin;
  MediaTime born;
  MediaTime seen;
  MediaTime detected;
  MediaTime surely_detected;
  MediaTime hidden;    ///< When another thing last covered it.
  MediaTime searched;  ///< When a model last looked at its place.
  int misses = 0;      ///< Searches in a row that did not find it.

  std::string label;  ///< Empty until a model names it.
  std::map<std::string, float> votes;
  float score = 0;
  std::optional<Colours> colours;
  std::optional<Box> first_detection;

  Point travel;            ///< The sum of the shifts measured in its pixels.
  float usual_fill = 0;    ///< The share of its box that it fills when nothing hides it.
  bool carried = false;    ///< Its pixels were found in the newest frame.
  bool passed = false;     ///< What hides it now is not parked, so it should come out soon.
  int hits = 0;            ///< Detections that were its own.
  int lively_hits = 0;     ///< Those whose pixels differed from the background, with nothing else near.
  bool active = false;     ///< It has shown that it is no part of the scenery.
  bool travelled = false;  ///< It has gone somewhere, which makes it active too.
  bool confirmed = false;
  bool ended = false;

  Point pause_place;
  MediaTime pause_began;
  std::optional<Rest> rest;
  std::optional<Box> ghost;  ///< The place that it is leaving, where foreground does not tell it from the ground.
  std::optional<MediaTime> doubled_since;    ///< Since when another track has had the same box and no thing of its own.
  std::optional<MediaTime> redundant_since;  ///< Since when it has looked like a part of another track.

  Box box() const { return path.now().box(); }
  bool labelled() const { return !label.empty(); }

  void vote(const Detection& detection);
  void learn_colours(const Colours& fresh);

  /// Takes in the share of its box that it fills now. True if that is much less than usual.
  bool is_slipping_behind(float fill, float seconds);

  /// Whether the model's searches outweigh what its pixels say.
  bool denied() const;

  /// How long after its last search it deserves another. Empty if the sweep is enough.
  std::optional<Duration> search_interval(bool alone) const;

  /// Whether it is on its way out at the left or the right.
  bool is_leaving() const;
  bool shown(MediaTime now) const;
  bool over(MediaTime now, Duration max_gap) const;
};

}  // namespace watchword::vision
