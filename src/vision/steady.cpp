#include "vision/steady.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <opencv2/core.hpp>

namespace watchword::vision {
namespace {

cv::Mat moved_back(const media::Plane& plane, Point shake) {
  const auto [width, height] = plane.size;
  const int x = std::clamp(static_cast<int>(std::lround(shake.x * width)), 1 - width, width - 1);
  const int y = std::clamp(static_cast<int>(std::lround(shake.y * height)), 1 - height, height - 1);
  const cv::Mat whole(height, width, CV_8U, const_cast<std::uint8_t*>(plane.data), plane.stride);
  const cv::Rect kept(std::max(x, 0), std::max(y, 0), width - std::abs(x), height - std::abs(y));
  cv::Mat moved;
  cv::copyMakeBorder(whole(kept), moved, std::max(-y, 0), std::max(y, 0), std::max(-x, 0), std::max(x, 0),
                     cv::BORDER_REPLICATE | cv::BORDER_ISOLATED);
  return moved;
}

media::Plane plane_of(const cv::Mat& pixels) {
  return {pixels.data, static_cast<int>(pixels.step), {pixels.cols, pixels.rows}};
}

}  // namespace

Steadied steady(const media::Frame& frame, const Motion& motion) {
  Steadied steadied{frame, motion};
  if (motion.shake == Point()) return steadied;

  const std::array planes{moved_back(frame.luma, motion.shake), moved_back(frame.blue, motion.shake),
                          moved_back(frame.red, motion.shake)};
  steadied.frame.luma = plane_of(planes[0]);
  steadied.frame.blue = plane_of(planes[1]);
  steadied.frame.red = plane_of(planes[2]);
  steadied.frame.pixels = std::make_shared<std::array<cv::Mat, 3>>(planes);

  for (Box& blob : steadied.motion.blobs) blob = moved_by(blob, motion.shake * -1);
  if (const auto& [size, pixels] = *motion.foreground; !pixels.empty()) {
    const cv::Mat mask = moved_back({pixels.data(), size.width, size}, motion.shake);
    steadied.motion.foreground = std::make_shared<Foreground>(size, std::vector(mask.datastart, mask.dataend));
  }
  return steadied;
}

}  // namespace watchword::vision
