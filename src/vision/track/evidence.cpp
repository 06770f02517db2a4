#include "vision/track/evidence.hpp"

#include <algorithm>

namespace watchword::vision {
namespace {

constexpr Duration unlabelled_min_age = std::chrono::milliseconds(600);
constexpr float trusted_score = 0.65F;  // Posts and shadows that look like people stay below it.
constexpr float sure_twice = 0.72F;
constexpr float sure_once = 0.8F;
constexpr float near_height = 0.2F;

/// The distance that both of two opposite sides have gone. A box that only grows or shrinks has gone nowhere.
float rigid_distance(const Box& from, const Box& to) {
  const auto common = [](float a, float b) { return a * b > 0 ? std::min(std::abs(a), std::abs(b)) : 0; };
  return length(
      {common(to.left - from.left, to.right() - from.right()), common(to.top - from.top, to.bottom() - from.bottom())});
}

float distance_to_travel(const Track& track) {
  if (!track.labelled()) return box_sizes(track.box(), 0.6F);
  if (track.score > trusted_score) return box_sizes(track.box(), 0.3F);
  return std::min(box_sizes(track.box(), 1.5F), 0.1F);
}

}  // namespace

float box_sizes(const Box& box, float sizes) { return std::max(sizes * std::min(box.scale(), 0.2F), 0.008F); }

bool has_travelled(const Neighbours& around, const Foreground& foreground) {
  const Track& track = around.track;
  if (track.rest || track.seen != around.now) return false;
  const Box box = track.box();
  const float needed = distance_to_travel(track);
  if (length(track.travel) < needed || length(box.centre() - track.origin.centre()) < needed) return false;
  if (track.labelled()) return track.misses == 0 && foreground.share(box, around.passers()) > 2 * min_foreground;
  return around.now - track.born >= unlabelled_min_age && !around.enclose_it();
}

bool is_detected_elsewhere(const Track& track, const Candidate& candidate, bool has_pixels) {
  if (!track.first_detection || track.score <= trusted_score) return false;
  const Box& box = candidate.detection.box;
  const float distance = rigid_distance(*track.first_detection, box);
  if (track.rest) return distance > box.scale();
  if (distance > box_sizes(box, 0.7F) && candidate.look && candidate.look->foreground > 0.3F) return true;
  return distance > box_sizes(box, 0.05F) && (!has_pixels || length(track.travel) > box_sizes(box, 0.12F));
}

bool has_crept(const Track& track) {
  return track.first_detection && rigid_distance(*track.first_detection, track.box()) > box_sizes(track.box(), 0.12F);
}

bool is_plainly_a_person(const Track& track) {
  if (track.label != "person" || track.misses > 0) return false;
  return track.score >= (track.hits >= 2 ? sure_twice : sure_once) ||
         (track.lively_hits >= 2 && track.box().height > near_height);
}

bool is_sliver(const Box& box, media::Size frame) {
  return (box.left < 0.01F || box.right() > 0.99F) && 5 * box.width * frame.width < box.height * frame.height;
}

}  // namespace watchword::vision
