#pragma once

#include <memory>
#include <vector>

#include "config/settings/vision.hpp"
#include "media/frame.hpp"
#include "vision/motion/foreground.hpp"

namespace watchword::vision {

/// What differs from the background in one frame.
struct Motion {
  std::shared_ptr<const Foreground> foreground;
  std::vector<Box> blobs;      ///< Around each connected patch, largest first.
  bool stirring = false;       ///< Some blob is moving, rather than only unlike the background.
  bool scene_changed = false;  ///< True once for each change of the whole picture.
  bool settling = false;       ///< The scene has just changed, so new blobs may be no things at all.
  Point shake;                 ///< How far the content lies from its usual place. Zero for a steady camera.
};

/// Compares each frame, at a reduced size, with a background that it learns, and leaves out weather and shake.
/// One caller at a time.
class MotionDetector {
 public:
  explicit MotionDetector(const config::Motion& settings);
  MotionDetector(MotionDetector&&) noexcept;
  MotionDetector& operator=(MotionDetector&&) noexcept;
  ~MotionDetector();

  void configure(const config::Motion& settings);

  Motion detect(const media::Frame& frame);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace watchword::vision
