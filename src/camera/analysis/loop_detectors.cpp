#include "camera/analysis/loop_detectors.hpp"

#include <algorithm>

#include "base/format.hpp"
#include "events/labels.hpp"

namespace watchword::camera {
namespace {

bool needs_model(const config::Vision& settings, const config::Loop& loop) {
  return loop.enabled &&
         std::ranges::any_of(settings.labels, [](auto& label) { return label != events::unknown_label; });
}

}  // namespace

vision::LoopModels LoopDetectors::traits() const {
  vision::LoopModels models;
  if (region) models.region = region->traits();
  if (sweep) models.sweep = sweep->traits();
  return models;
}

std::set<std::string> models_needed(const config::Analysis& analysis) {
  std::set<std::string> names;
  if (needs_model(analysis.vision, analysis.vision.region)) names.insert(analysis.region_model);
  if (needs_model(analysis.vision, analysis.vision.sweep)) names.insert(analysis.sweep_model);
  return names;
}

LoopDetectors choose_detectors(const config::Analysis& analysis, const FindDetector& find,
                               const LoopDetectors& previous) {
  const auto choose = [&](const config::Loop& loop, const std::string& model, const auto& before) {
    if (!needs_model(analysis.vision, loop)) return std::shared_ptr<const vision::Detector>();
    const auto found = find(model);
    return found ? found : before;
  };
  LoopDetectors chosen{choose(analysis.vision.region, analysis.region_model, previous.region),
                       choose(analysis.vision.sweep, analysis.sweep_model, previous.sweep)};
  // A slow model that both loops were given can keep up with the sweep only.
  if (chosen.region && chosen.region == chosen.sweep && chosen.region->traits().slow) chosen.region = nullptr;
  return chosen;
}

std::vector<std::string> unknown_labels(const config::Analysis& analysis, const LoopDetectors& detectors) {
  std::vector<std::string> known;
  for (const auto& detector : {detectors.region, detectors.sweep}) {
    if (detector) std::ranges::copy(detector->labels(), std::back_inserter(known));
  }
  if (known.empty()) return {};
  known.emplace_back(events::unknown_label);

  std::vector<std::string> problems;
  for (const std::string& label : analysis.vision.labels) {
    if (std::ranges::contains(known, label)) continue;
    const auto nearest = events::nearest_label(label, known);
    problems.push_back(formatted("the model has no label \"{}\"{}", label,
                                 nearest ? formatted("; did you mean \"{}\"?", *nearest) : ""));
  }
  return problems;
}

}  // namespace watchword::camera
