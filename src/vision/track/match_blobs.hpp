#pragma once

#include <span>
#include <vector>

#include "vision/track/track.hpp"

namespace watchword::vision {

struct BlobLeftovers {
  std::vector<Box> unclaimed;  ///< No track accounts for these.
  std::vector<Box> crowded;    ///< These hold tracks, and room for something more.
};

/// Corrects each track that has a blob to itself, and ends unlabelled tracks that are only parts of others.
/// `tracks` is oldest first, and has been advanced to `now`.
BlobLeftovers match_blobs(std::span<Track> tracks, std::span<const Box> blobs, MediaTime now);

}  // namespace watchword::vision
