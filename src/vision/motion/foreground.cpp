#include "vision/motion/foreground.hpp"

#include <algorithm>

namespace watchword::vision {

bool Foreground::at(Point point) const {
  if (pixels.empty() || point.x < 0 || point.y < 0) return false;
  const int x = static_cast<int>(point.x * size.width);
  const int y = static_cast<int>(point.y * size.height);
  return x < size.width && y < size.height && pixels[y * size.width + x] != 0;
}

float Foreground::share(const Box& box, std::span<const Box> others) const {
  if (pixels.empty()) return 0;
  const auto points = grid_points(box, 12, 12);
  const auto count =
      std::ranges::count_if(points, [&](Point point) { return at(point) && !inside_any(point, others); });
  return static_cast<float>(count) / points.size();
}

std::vector<Point> grid_points(const Box& box, int columns, int rows) {
  std::vector<Point> points;
  points.reserve(columns * rows);
  for (int row = 0; row < rows; ++row) {
    for (int column = 0; column < columns; ++column) {
      points.push_back({box.left + box.width * (column + 0.5F) / columns, box.top + box.height * (row + 0.5F) / rows});
    }
  }
  return points;
}

bool inside_any(Point point, std::span<const Box> boxes) {
  return std::ranges::any_of(boxes, [&](const Box& box) { return box.contains(point); });
}

}  // namespace watchword::vision
