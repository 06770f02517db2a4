#pragma once

#include "vision/analyzer.hpp"

namespace watchword::vision {

/// Analyses a frame and runs its detection tasks at once, so a file always gives the same result. The tracks include
/// what those detections taught. A null detector is a loop with no model.
Result<Analysis> analyze_and_detect(Analyzer& analyzer, const media::Frame& frame, const Detector* region,
                                    const Detector* sweep);

}  // namespace watchword::vision
