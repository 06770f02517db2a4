#include "vision/privacy.hpp"

#include <array>
#include <opencv2/imgproc.hpp>

#include "base/format.hpp"

namespace watchword::vision {
namespace {

/// Makes `plane` point into the copy that it returns.
cv::Mat painted_copy(media::Plane& plane, std::span<const Polygon> masks, int value, int margin) {
  cv::Mat copy =
      cv::Mat(plane.size.height, plane.size.width, CV_8U, const_cast<std::uint8_t*>(plane.data), plane.stride).clone();
  // One by one, since polygons that are filled together leave their overlap out.
  for (const Polygon& mask : masks) {
    std::vector<cv::Point> corners;
    for (const Point& point : mask) corners.emplace_back(cvRound(point.x * copy.cols), cvRound(point.y * copy.rows));
    cv::fillPoly(copy, std::vector{corners}, value);
    cv::polylines(copy, corners, true, value, 2 * margin);
  }
  plane = {copy.data, static_cast<int>(copy.step), plane.size};
  return copy;
}

}  // namespace

media::Frame paint_out(const media::Frame& frame, std::span<const Polygon> masks) {
  if (masks.empty()) return frame;
  constexpr int no_colour = 128;
  media::Frame painted = frame;
  painted.pixels = std::make_shared<std::array<cv::Mat, 3>>(
      std::array{painted_copy(painted.luma, masks, frame.full_range ? 0 : 16, 2),
                 painted_copy(painted.blue, masks, no_colour, 1), painted_copy(painted.red, masks, no_colour, 1)});
  return painted;
}

media::Painter painter_of(const std::vector<Polygon>& masks) {
  std::string name;
  for (const Polygon& mask : masks) {
    for (const Point& point : mask) name += formatted("{},{} ", point.x, point.y);
    name += ';';
  }
  return {std::move(name), [masks](const media::Frame& frame) { return paint_out(frame, masks); }};
}

}  // namespace watchword::vision
