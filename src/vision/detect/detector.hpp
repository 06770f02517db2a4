#pragma once

#include <algorithm>
#include <cmath>
#include <span>
#include <stop_token>
#include <string>
#include <vector>

#include "base/error.hpp"
#include "base/geometry.hpp"
#include "media/frame.hpp"

namespace watchword::vision {

struct Detection {
  Box box;  ///< In fractions of the whole frame.
  float score = 0;
  int class_index = 0;  ///< The model's own.
  std::string label;
};

/// A part of a frame to search, and the size in pixels at which the model should see it.
struct Region {
  media::Rect area;
  media::Size size;
};

struct DetectorTraits {
  media::Size native_size;  ///< The input size that the model was made for.
  bool any_size = false;    ///< Cost follows the area searched; otherwise each region costs a whole input.
  bool slow = false;        ///< Too slow for the region loop, unless a user asks for it there.
};

/// The largest size with the shape of `size` that fits `limit`, whether that is smaller or larger.
inline media::Size scale_to_fit(media::Size size, media::Size limit) {
  const double scale =
      std::min(1.0 * limit.width / std::max(1, size.width), 1.0 * limit.height / std::max(1, size.height));
  const auto scaled = [scale](int length) { return std::max(1, static_cast<int>(std::lround(length * scale))); };
  return {scaled(size.width), scaled(size.height)};
}

/// All of a frame, at the size that the model was made for.
inline Region whole_frame(const media::Frame& frame, const DetectorTraits& traits) {
  return {frame.bounds(), scale_to_fit(frame.size(), traits.native_size)};
}

/// An object detection model. One serves every camera: detect() may run on many threads at once.
class Detector {
 public:
  virtual ~Detector() = default;

  virtual DetectorTraits traits() const = 0;
  virtual const std::vector<std::string>& labels() const = 0;

  /// Searches each region, on the calling thread. Overlaps are suppressed within a region, not between regions.
  /// A model with a fixed input scales each region to fit that instead. Fails as cancelled soon after `stop`.
  virtual Result<std::vector<Detection>> detect(const media::Frame& frame, std::span<const Region> regions,
                                                float min_score, std::stop_token stop) const = 0;

  /// The same, with a list for each region. Regions may share a run, so the scores may differ a little.
  virtual Result<std::vector<std::vector<Detection>>> detect_each(const media::Frame& frame,
                                                                  std::span<const Region> regions, float min_score,
                                                                  const std::stop_token& stop) const {
    std::vector<std::vector<Detection>> lists;
    for (const Region& region : regions) {
      auto found = detect(frame, {&region, 1}, min_score, stop);
      if (!found) return std::unexpected(found.error());
      lists.push_back(std::move(*found));
    }
    return lists;
  }
};

}  // namespace watchword::vision
