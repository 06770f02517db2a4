#include "vision/rules/filters.hpp"

#include <algorithm>

namespace watchword::vision {
namespace {

/// A still thing's boxes differ by this much from one detection to the next; a person in front of it, by more.
constexpr float dismissed_overlap = 0.6F;

}  // namespace

bool takes_label(const std::vector<std::string>& labels, const std::string& label) {
  return labels.empty() || std::ranges::contains(labels, label);
}

bool passes_filters(const config::Vision& settings, const std::string& label, const Box& box, float score) {
  const auto filter = std::ranges::find(settings.objects, label, &config::ObjectFilter::label);
  if (filter == settings.objects.end()) return true;
  const float area = std::min(box.area(), 1.0F);
  // A thing cut off by the border stands just inside it, so that a mask drawn to the border holds it.
  const Point foot{std::clamp(box.foot().x, 0.01F, 0.99F), std::clamp(box.foot().y, 0.01F, 0.99F)};
  return area >= filter->min_area && area <= filter->max_area && score >= filter->min_score &&
         score <= filter->max_score &&
         std::ranges::none_of(filter->masks, [&](const Polygon& mask) { return contains(mask, foot); });
}

bool is_dismissed(const config::Vision& settings, const std::string& label, const Box& box) {
  return std::ranges::any_of(settings.dismissed, [&](const config::Dismissal& dismissal) {
    return dismissal.label == label && iou(dismissal.box, box) >= dismissed_overlap;
  });
}

}  // namespace watchword::vision
