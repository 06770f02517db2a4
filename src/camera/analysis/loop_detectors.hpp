#pragma once

#include <functional>
#include <memory>
#include <set>
#include <string>

#include "config/config.hpp"
#include "vision/analyzer.hpp"

namespace watchword::camera {

/// Null while the model is not loaded.
using FindDetector = std::function<std::shared_ptr<const vision::Detector>(const std::string& model)>;

struct LoopDetectors {
  std::shared_ptr<const vision::Detector> region;
  std::shared_ptr<const vision::Detector> sweep;

  vision::LoopModels traits() const;

  bool operator==(const LoopDetectors&) const = default;
};

std::set<std::string> models_needed(const config::Analysis& analysis);

/// A loop keeps its `previous` detector until the next is loaded, so a change of model leaves no gap.
LoopDetectors choose_detectors(const config::Analysis& analysis, const FindDetector& find,
                               const LoopDetectors& previous = {});

/// A message for each wanted label that none of the detectors can give.
std::vector<std::string> unknown_labels(const config::Analysis& analysis, const LoopDetectors& detectors);

}  // namespace watchword::camera
