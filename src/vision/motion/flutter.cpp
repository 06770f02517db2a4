#include "vision/motion/flutter.hpp"

#include <algorithm>
#include <cmath>
#include <opencv2/imgproc.hpp>

namespace watchword::vision {
namespace {

constexpr std::size_t max_cells = 2100;
constexpr float solid_share = 0.8F;

// The usual change is a running quantile, which moves by a factor each second: e to the power of the pace.
constexpr float least_flutter = 0.5F;
constexpr float flutter_quantile = 0.7F;
constexpr float flutter_pace = 0.7F;
constexpr float first_pace = 1.0F;
constexpr Duration first_learning = std::chrono::seconds(6);

// A cell stands out at this many times its usual change, plus a share of the threshold.
constexpr float flutter_margin = 4.5F;
constexpr float flutter_floor = 0.5F;
constexpr float calm_flutter = 2;  // A cell that usually changes less is not filtered.

cv::Mat cell_means(const Miniature& picture) {
  std::array<cv::Mat, 3> planes{halve_to(picture.luma, max_cells)};
  for (const int i : {0, 1}) cv::resize(halve_to(picture.chroma[i], max_cells), planes[i + 1], planes[0].size());
  cv::Mat cells;
  cv::merge(planes, cells);
  return cells;
}

cv::Mat around(const cv::Mat& cells) {
  cv::Mat mean;
  cv::blur(cells, mean, {3, 3});
  return mean;
}

cv::Mat any_channel(const cv::Mat& mask) {
  std::array<cv::Mat, 3> planes;
  cv::split(mask, planes.data());
  return planes[0] | planes[1] | planes[2];
}

}  // namespace

void Flutter::measure(const Miniature& picture, const Miniature& expected, const cv::Mat& difference) {
  cv::subtract(cell_means(picture), cell_means(expected), scales_[0].change, cv::noArray(), CV_32F);
  scales_[1].change = around(scales_[0].change);

  cv::Mat gross;
  cv::Mat net;
  halve_to(difference, max_cells).convertTo(gross, CV_32F, solid_share, 2);
  cv::extractChannel(scales_[1].change, net, 0);
  solid_ = cv::abs(net) > around(gross);
}

cv::Mat Flutter::near_things(double threshold) const {
  cv::Mat net;
  cv::extractChannel(scales_[1].change, net, 0);
  cv::Mat things;
  cv::erode(solid_ & (cv::abs(net) > threshold), things, {});
  // A thing's outline is as ragged as leaves, and a crowd is mostly outlines.
  cv::dilate(things, things, cv::Mat::ones(7, 7, CV_8U));
  return things | solid_;
}

void Flutter::learn(Duration elapsed, double threshold) {
  // The first steps are long, so that a new camera knows its weather within seconds.
  const float step = (learned_for_ < first_learning ? first_pace : flutter_pace) * to_seconds(elapsed);
  learned_for_ += elapsed;
  const float rise = std::exp(step * flutter_quantile);
  const float fall = std::exp(step * (flutter_quantile - 1));
  const cv::Mat things = near_things(threshold);
  for (Scale& scale : scales_) {
    if (scale.usual.empty()) {
      scale.usual = cv::Mat(solid_.size(), CV_32FC3, cv::Scalar::all(least_flutter));
      scale.last_change = scale.earlier_change = cv::Mat::zeros(solid_.size(), CV_32FC3);
    }
    auto* usual = scale.usual.ptr<float>();
    const auto* now = scale.change.ptr<float>();
    const auto* earlier = scale.earlier_change.ptr<float>();
    for (std::size_t i = 0; i < 3 * solid_.total(); ++i) {
      // What stands still is no flutter, and a thing says nothing about the place behind it.
      const float size = std::min(std::abs(now[i]), std::abs(now[i] - earlier[i]));
      const float factor = size <= usual[i] ? fall : (things.data[i / 3] != 0 ? 1 : rise);
      usual[i] = std::max(usual[i] * factor, least_flutter);
    }
    scale.earlier_change = std::exchange(scale.last_change, scale.change.clone());
    cv::dilate(scale.usual, scale.limit, {});  // A gust takes a branch further than usual.
    scale.limit.convertTo(scale.limit, CV_32F, flutter_margin, flutter_floor * threshold);
  }
  cv::Mat limit;
  cv::extractChannel(scales_[0].limit, limit, 0);
  cv::dilate(limit > flutter_floor * threshold + flutter_margin * calm_flutter, fluttering_, {});
  present_ = cv::hasNonZero(fluttering_);
}

void Flutter::filter(cv::Mat& moving) const {
  const auto standing_out = [](const Scale& scale) { return any_channel(cv::abs(scale.change) > scale.limit); };
  cv::Mat kept = standing_out(scales_[0]) | standing_out(scales_[1]);
  // One cell alone is a leaf or a glint.
  cv::Mat neighbours;
  cv::blur(kept, neighbours, {3, 3}, {-1, -1}, cv::BORDER_CONSTANT);
  kept &= above(neighbours, 255 * 2.5 / 9);
  // The rest of a thing may stand out less.
  for (int i = 0; i < 3; ++i) {
    cv::dilate(kept, neighbours, {});
    kept |= neighbours & solid_;
  }
  cv::dilate(kept, kept, {});
  cv::resize(kept | ~fluttering_, kept, moving.size(), 0, 0, cv::INTER_NEAREST_EXACT);
  moving &= kept;
}

}  // namespace watchword::vision
