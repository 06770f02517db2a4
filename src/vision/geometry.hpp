#pragma once

#include <algorithm>
#include <vector>

namespace watchword::vision {

/// Coordinates are fractions of the picture, so they keep their place when its size changes.
struct Point {
  float x = 0;
  float y = 0;

  bool operator==(const Point&) const = default;
};

using Polygon = std::vector<Point>;

struct Box {
  float left = 0;
  float top = 0;
  float width = 0;
  float height = 0;

  float right() const { return left + width; }
  float bottom() const { return top + height; }
  float area() const { return width * height; }
  Point centre() const { return {left + width / 2, top + height / 2}; }
  /// Where the thing stands. Zones and lines go by this.
  Point foot() const { return {left + width / 2, bottom()}; }

  bool operator==(const Box&) const = default;
};

inline Box intersection(const Box& a, const Box& b) {
  const float left = std::max(a.left, b.left);
  const float top = std::max(a.top, b.top);
  return {left, top, std::max(0.0F, std::min(a.right(), b.right()) - left),
          std::max(0.0F, std::min(a.bottom(), b.bottom()) - top)};
}

inline float iou(const Box& a, const Box& b) {
  const float shared = intersection(a, b).area();
  return shared > 0 ? shared / (a.area() + b.area() - shared) : 0;
}

}  // namespace watchword::vision
