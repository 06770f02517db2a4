#include "vision/track/flow.hpp"

#include <climits>
#include <vector>

#include "vision/track/appearance.hpp"

namespace watchword::vision {
namespace {

constexpr int flow_grid = 18;
constexpr std::size_t min_flow_samples = flow_grid * flow_grid / 12;
constexpr int mismatch_cap = 40;  // A pixel that got hidden counts for no more than this.
constexpr float max_mean_mismatch = 20;
constexpr float surprise_cost = 25;  // For a shift one box away from the expected one.

/// Foreground pixels of the earlier frame, placed in the later one's pixel grid.
class FlowPatch {
 public:
  FlowPatch(const media::Plane& before, const Foreground& foreground, const media::Plane& after, const FlowQuery& query)
      : after_(after) {
    samples_.reserve(std::size_t{flow_grid} * flow_grid);
    for (const Point point : grid_points(query.box, flow_grid, flow_grid)) {
      if (!foreground.at(point) || inside_any(point, query.occluders)) continue;
      const int x = static_cast<int>(point.x * after.size.width);
      const int y = static_cast<int>(point.y * after.size.height);
      samples_.push_back({x, y, y * after.stride + x, value_at(before, point)});
      least_ = {std::min(least_.x, x), std::min(least_.y, y)};
      most_ = {std::max(most_.x, x), std::max(most_.y, y)};
    }
  }

  std::size_t size() const { return samples_.size(); }

  /// The mean difference. The sum is given up, with an infinite result, once that must pass `most`.
  float mismatch(int dx, int dy, float most) const {
    const auto [width, height] = after_.size;
    if (least_.x + dx >= 0 && least_.y + dy >= 0 && most_.x + dx < width && most_.y + dy < height) {
      const int shift = dy * after_.stride + dx;
      return mean_mismatch(most, [&](const Sample& sample) { return sample.index + shift; });
    }
    return mean_mismatch(most, [&](const Sample& sample) {
      return std::clamp(sample.y + dy, 0, height - 1) * after_.stride + std::clamp(sample.x + dx, 0, width - 1);
    });
  }

 private:
  struct Pixel {
    int x, y;
  };
  struct Sample {
    int x, y, index, value;
  };

  float mean_mismatch(float most, const auto& index_of) const {
    const int allowed = static_cast<int>(std::min<float>(most, mismatch_cap) * samples_.size());
    int total = 0;
    for (const Sample& sample : samples_) {
      if (total > allowed) return INFINITY;
      total += std::min(std::abs(after_.data[index_of(sample)] - sample.value), mismatch_cap);
    }
    return static_cast<float>(total) / samples_.size();
  }

  media::Plane after_;
  std::vector<Sample> samples_;
  Pixel least_{INT_MAX, INT_MAX};  // The corners of the samples' hull.
  Pixel most_{0, 0};
};

}  // namespace

std::optional<Point> measure_flow(const media::Plane& before, const Foreground& foreground, const media::Plane& after,
                                  const FlowQuery& query) {
  const FlowPatch patch(before, foreground, after, query);
  if (patch.size() < min_flow_samples) return std::nullopt;

  const float width = after.size.width;
  const float height = after.size.height;
  struct Shift {
    int x = 0, y = 0;
    float cost = INFINITY;
  } best;
  const auto consider = [&](int x, int y) {
    const Point surprise = Point{x / width, y / height} - query.expected;
    const float penalty = surprise_cost * length(surprise) / query.box.scale();
    const float cost = penalty + patch.mismatch(x, y, best.cost - penalty);
    if (cost < best.cost) best = {x, y, cost};
  };
  const auto search = [&](Shift around, int step, int steps) {
    for (int row = -steps; row <= steps; ++row) {
      for (int column = -steps; column <= steps; ++column) consider(around.x + column * step, around.y + row * step);
    }
  };

  // The step follows the box, so a near thing costs no more than a far one.
  const float pixels = std::sqrt(width * height);
  int step = std::max(1, static_cast<int>(query.box.scale() * pixels / 12));
  const Shift expected{static_cast<int>(std::lround(query.expected.x * width)),
                       static_cast<int>(std::lround(query.expected.y * height))};
  consider(0, 0);
  consider(expected.x, expected.y);  // A good match early on cuts the others short.
  search(expected, step, std::clamp(static_cast<int>(std::ceil(query.reach * pixels / step)), 2, 12));
  while (step > 1) {
    step = (step + 1) / 2;
    search(best, step, 1);
  }
  if (patch.mismatch(best.x, best.y, max_mean_mismatch) > max_mean_mismatch) return std::nullopt;
  return Point{best.x / width, best.y / height};
}

}  // namespace watchword::vision
