#include "vision/motion/miniature.hpp"

#include <algorithm>
#include <cmath>
#include <opencv2/imgproc.hpp>

namespace watchword::vision {
namespace {

constexpr int max_miniature_pixels = 480 * 270;

cv::Mat reduce_plane(const media::Plane& plane, std::size_t max_pixels) {
  const cv::Mat whole(plane.size.height, plane.size.width, CV_8U, const_cast<std::uint8_t*>(plane.data), plane.stride);
  const cv::Mat reduced = halve_to(whole, max_pixels);
  return reduced.data == whole.data ? whole.clone() : reduced;
}

}  // namespace

cv::Mat reduce_luma(const media::Frame& frame) { return reduce_plane(frame.luma, max_miniature_pixels); }

std::array<cv::Mat, 2> reduce_chroma(const media::Frame& frame, cv::Size luma_size) {
  const cv::Size size(std::max(1, luma_size.width / chroma_reduction),
                      std::max(1, luma_size.height / chroma_reduction));
  const auto reduce = [&](const media::Plane& plane) {
    cv::Mat reduced = reduce_plane(plane, (size.width + 1) * (size.height + 1));
    if (reduced.size() != size) cv::resize(reduced, reduced, size);
    return reduced;
  };
  return {reduce(frame.blue), reduce(frame.red)};
}

// Halving is OpenCV's fastest reduction, and it averages the noise away.
cv::Mat halve_to(cv::Mat plane, std::size_t max_pixels) {
  while (plane.total() > max_pixels && std::min(plane.cols, plane.rows) >= 2) {
    cv::Mat half;
    const cv::Size size(plane.cols / 2, plane.rows / 2);
    cv::resize(plane(cv::Rect({}, size * 2)), half, size, 0, 0, cv::INTER_AREA);
    plane = half;
  }
  return plane;
}

cv::Mat shifted(const cv::Mat& plane, cv::Point2f shift) {
  if (shift == cv::Point2f()) return plane;
  cv::Mat result;
  cv::getRectSubPix(plane, plane.size(), cv::Point2f(plane.cols - 1, plane.rows - 1) / 2 - shift, result);
  return result;
}

void paint_masks(const std::vector<Polygon>& masks, cv::Mat& plane) {
  for (const Polygon& mask : masks) {
    Contour corners;
    for (const Point point : mask) corners.emplace_back(cvRound(point.x * plane.cols), cvRound(point.y * plane.rows));
    if (!corners.empty()) cv::fillPoly(plane, std::vector<Contour>{corners}, 255);
  }
}

cv::Mat above(const cv::Mat& values, double limit) {
  cv::Mat mask;
  cv::threshold(values, mask, limit, 255, cv::THRESH_BINARY);
  return mask;
}

void cap(cv::Mat& values, double limit) { cv::threshold(values, values, limit, 0, cv::THRESH_TRUNC); }

double learning_rate(Duration elapsed, Duration memory) {
  return 1 - std::exp(-to_seconds(elapsed) / to_seconds(memory));
}

float take_quantile(std::vector<float>& values, float quantile) {
  const auto chosen = values.begin() + static_cast<int>(quantile * values.size());
  std::ranges::nth_element(values, chosen);
  return *chosen;
}

}  // namespace watchword::vision
