#pragma once

#include <optional>

#include "media/frame.hpp"

namespace watchword::vision {

/// Stretches a dark picture's brightness, since models and the comparing of pixels expect daylight's contrast. The gain
/// changes slowly, so that one frame still matches the next. One caller at a time.
class Brightener {
 public:
  /// The frame itself unless it is dark.
  media::Frame apply(const media::Frame& frame);

 private:
  std::optional<MediaTime> measured_;
  float darkest_ = 0;
  float brightest_ = 0;
};

}  // namespace watchword::vision
