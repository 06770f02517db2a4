#pragma once

#include <optional>
#include <span>
#include <vector>

#include "vision/detect/detection_task.hpp"
#include "vision/track/track.hpp"

namespace watchword::vision {

/// A detection of a wanted label.
struct Candidate {
  Detection detection;
  std::optional<Look> look;
  bool strong = false;  ///< It may start a track or label one.

  /// Whether nothing in its box differed from the background.
  bool still() const { return look && look->foreground < min_foreground; }
};

/// For each candidate, the index of the track that it shows, going by where the tracks were at `time`.
std::vector<std::optional<std::size_t>> match_detections(std::span<const Track> tracks,
                                                         std::span<const Candidate> candidates, MediaTime time);

}  // namespace watchword::vision
