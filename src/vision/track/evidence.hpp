#pragma once

#include "vision/motion/foreground.hpp"
#include "vision/track/match_detections.hpp"
#include "vision/track/neighbours.hpp"

/// What shows that a track is no part of the scenery. The surer the model is, the less it takes.
namespace watchword::vision {

/// A distance in box sizes. A near thing need not go far in proportion.
float box_sizes(const Box& box, float sizes);

/// Whether its pixels and its box have both gone somewhere. Swaying leaves and a spreading light do neither.
bool has_travelled(const Neighbours& around, const Foreground& foreground);

/// Whether the model finds it away from where it first did. A model's boxes wobble, so the pixels must agree if there
/// are any. What is too slow for them to show must creep well away.
bool is_detected_elsewhere(const Track& track, const Candidate& candidate, bool has_pixels);

/// Whether it has left the place of its first detection by a little.
bool has_crept(const Track& track);

/// A person counts without going anywhere, if the model is sure, or if they are near and their pixels stir.
bool is_plainly_a_person(const Track& track);

/// Whether so little of a thing has come into the picture that the model only guesses.
bool is_sliver(const Box& box, media::Size frame);

}  // namespace watchword::vision
