#pragma once

#include <memory>
#include <stop_token>
#include <vector>

#include "base/error.hpp"
#include "media/frame.hpp"
#include "vision/detect/detector.hpp"
#include "vision/motion/foreground.hpp"
#include "vision/track/appearance.hpp"

namespace watchword::vision {

enum class Loop { region, sweep };

/// What the analyzer wants searched. It may be run on any thread, late, or never.
struct DetectionTask {
  Loop loop = Loop::region;
  media::Frame frame;
  std::vector<Region> regions;
  float min_score = 0;
  std::shared_ptr<const Foreground> foreground;  ///< Of the same frame; may be null.
};

/// What the pixels in a detection's box showed.
struct Look {
  Colours colours;
  Pattern pattern;
  float foreground = 0;  ///< The share of the box that differed from the background.
};

struct DetectionResult {
  Loop loop = Loop::region;
  MediaTime time;             ///< Of the frame that was searched.
  std::vector<Box> searched;  ///< Where a missing detection means something.
  std::vector<Detection> detections;
  std::vector<Look> looks;  ///< One for each detection, or none when there were no pixels.
};

/// Runs the model and merges what neighbouring regions both saw.
Result<DetectionResult> run_detection(const Detector& detector, const DetectionTask& task, std::stop_token stop = {});

}  // namespace watchword::vision
