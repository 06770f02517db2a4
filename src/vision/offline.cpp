#include "vision/offline.hpp"

namespace watchword::vision {

Result<Analysis> analyze_and_detect(Analyzer& analyzer, const media::Frame& frame, const Detector* region,
                                    const Detector* sweep) {
  Analysis analysis = analyzer.analyze(frame);
  for (const auto& [detector, task] :
       {std::pair(region, &analysis.region_task), std::pair(sweep, &analysis.sweep_task)}) {
    if (detector == nullptr || !*task) continue;
    const auto result = run_detection(*detector, **task);
    if (!result) return std::unexpected(result.error());
    analyzer.accept(*result);
  }
  analysis.tracks = analyzer.tracks();
  return analysis;
}

}  // namespace watchword::vision
