#pragma once

#include <stop_token>
#include <vector>

#include "base/error.hpp"
#include "media/frame.hpp"
#include "vision/detector.hpp"

namespace watchword::vision {

enum class Loop { region, sweep };

/// What the analyzer wants searched. It may be run on any thread, late, or never.
struct DetectionTask {
  Loop loop = Loop::region;
  media::Frame frame;
  std::vector<Region> regions;
  float min_score = 0;
};

struct DetectionResult {
  Loop loop = Loop::region;
  MediaTime time;             ///< Of the frame that was searched.
  std::vector<Box> searched;  ///< Where a missing detection means something.
  std::vector<Detection> detections;
};

/// Runs the model and merges what neighbouring regions both saw.
Result<DetectionResult> run_detection(const Detector& detector, const DetectionTask& task, std::stop_token stop = {});

}  // namespace watchword::vision
