#include "vision/describe/explain.hpp"

#include "vision/rules/filters.hpp"

namespace watchword::vision {
namespace {

/// What the model took the track for, if that is no wanted label.
std::optional<std::string> unwanted_label_at(const Box& box, std::span<const SearchInsight> searches) {
  for (const SearchInsight& search : searches) {
    for (const auto& [detection, weight] : search.detections) {
      if (weight == Weight::unwanted && iou(detection.box, box) > 0.3F) return detection.label;
    }
  }
  return std::nullopt;
}

}  // namespace

SearchInsight weigh_search(const DetectionResult& result, const config::Vision& settings) {
  const config::Loop& loop = result.loop == Loop::region ? settings.region : settings.sweep;
  SearchInsight search{result.loop, result.time, result.searched};
  for (const Detection& detection : result.detections) {
    const Weight by_score = detection.score >= loop.label_score ? Weight::strong : Weight::weak;
    const bool wanted = std::ranges::contains(settings.labels, detection.label) &&
                        passes_filters(settings, detection.label, detection.box, detection.score);
    search.detections.emplace_back(detection, wanted ? by_score : Weight::unwanted);
  }
  return search;
}

std::string explain_standing(const events::TrackView& track, Standing standing, std::span<const SearchInsight> searches,
                             bool has_model) {
  switch (standing) {
    case Standing::confirmed:
      return "It is wanted, and has moved or is plainly a person, so it raises events.";
    case Standing::not_moved:
      return "It has not gone anywhere yet. Parked things, swaying leaves and changing light raise no events.";
    case Standing::awaiting_model:
      return "It moves, and waits for the model to look at it.";
    case Standing::unsure_label:
      return formatted("The model's \"{}\" scores only {:.2f} so far. A larger size or model is surer.", track.label,
                       track.score);
    case Standing::no_wanted_label:
      break;
  }
  if (!has_model) {
    return "It moves, but no model is running to give it one of this camera's labels. The label \"unknown\" needs "
           "none.";
  }
  if (const auto label = unwanted_label_at(track.box, searches)) {
    return formatted("The model calls it \"{}\", which this camera's labels or filters leave out.", *label);
  }
  return "It moves, but the model finds none of this camera's labels there. The label \"unknown\" takes such things.";
}

}  // namespace watchword::vision
