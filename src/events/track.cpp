#include "events/track.hpp"

#include <ranges>

namespace watchword::events {
namespace {

/// How far `point` lies from where a steady walk between its neighbours would be.
float deviation(const PathPoint& before, const PathPoint& point, const PathPoint& after) {
  const float share = static_cast<float>((point.time - before.time).count()) / (after.time - before.time).count();
  return length(before.box.foot() + (after.box.foot() - before.box.foot()) * share - point.box.foot());
}

}  // namespace

float picture_quality(const std::optional<TrackView>& track) {
  return track ? (0.2F + track->score) * track->box.scale() * (touches_border(track->box) ? 0.5F : 1) : 0;
}

void TrackSummary::add_point(PathPoint point) {
  if (!path.empty() && point.time <= path.back().time) return;
  path.push_back(point);
  if (path.size() <= most_points) return;
  const auto most_predictable =
      std::ranges::min(std::views::iota(std::size_t{1}, most_points), {},
                       [&](std::size_t index) { return deviation(path[index - 1], path[index], path[index + 1]); });
  path.erase(path.begin() + most_predictable);
}

}  // namespace watchword::events
