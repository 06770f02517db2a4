#include "vision/detect/detection_task.hpp"

#include <algorithm>
#include <ranges>

#include "vision/detect/planner.hpp"

namespace watchword::vision {
namespace {

/// Whether a box runs into an edge of the crop that is not an edge of the picture.
bool cut_by_crop(const Box& box, const Region& region, const media::Frame& frame) {
  constexpr float input_pixels = 2;
  const Box crop = to_box(region.area, frame.size());
  const float near_x = input_pixels * crop.width / region.size.width;
  const float near_y = input_pixels * crop.height / region.size.height;
  const media::Rect& area = region.area;
  return (area.left > 0 && box.left < crop.left + near_x) || (area.top > 0 && box.top < crop.top + near_y) ||
         (area.left + area.width < frame.size().width && box.right() > crop.right() - near_x) ||
         (area.top + area.height < frame.size().height && box.bottom() > crop.bottom() - near_y);
}

}  // namespace

Result<DetectionResult> run_detection(const Detector& detector, const DetectionTask& task, std::stop_token stop) {
  DetectionResult result{.loop = task.loop, .time = task.frame.time};
  std::vector<Detection> whole;
  auto lists = detector.detect_each(task.frame, task.regions, task.min_score, stop);
  if (!lists) return std::unexpected(lists.error());
  for (auto [region, found] : std::views::zip(task.regions, *lists)) {
    result.searched.push_back(to_box(region.area, task.frame.size()));
    for (Detection& detection : found) {
      if (!cut_by_crop(detection.box, region, task.frame)) whole.push_back(std::move(detection));
    }
  }

  std::ranges::stable_sort(whole, std::greater(), &Detection::score);
  for (Detection& detection : whole) {
    const bool repeated = std::ranges::any_of(result.detections, [&](const Detection& kept) {
      return kept.class_index == detection.class_index && iou(kept.box, detection.box) > 0.5F;
    });
    if (repeated) continue;
    if (task.foreground)
      result.looks.push_back({colours_of(task.frame, detection.box), pattern_of(task.frame, detection.box),
                              task.foreground->share(detection.box)});
    result.detections.push_back(std::move(detection));
  }
  return result;
}

}  // namespace watchword::vision
