#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

namespace watchword {

/// Coordinates are fractions of the picture, so they keep their place when its size changes.
struct Point {
  float x = 0;
  float y = 0;

  bool operator==(const Point&) const = default;
};

inline Point operator+(Point a, Point b) { return {a.x + b.x, a.y + b.y}; }
inline Point operator-(Point a, Point b) { return {a.x - b.x, a.y - b.y}; }
inline Point operator*(Point a, float factor) { return {a.x * factor, a.y * factor}; }
inline float length(Point a) { return std::hypot(a.x, a.y); }

using Polygon = std::vector<Point>;

inline bool contains(const Polygon& polygon, Point point) {
  bool inside = false;
  for (std::size_t i = 0; i < polygon.size(); ++i) {
    const Point a = polygon[i];
    const Point b = polygon[(i + 1) % polygon.size()];
    if ((a.y > point.y) != (b.y > point.y) && point.x < a.x + (point.y - a.y) / (b.y - a.y) * (b.x - a.x))
      inside = !inside;
  }
  return inside;
}

struct Box {
  float left = 0;
  float top = 0;
  float width = 0;
  float height = 0;

  float right() const { return left + width; }
  float bottom() const { return top + height; }
  float area() const { return width * height; }
  /// One length for a box of any shape. Distances, speeds and noise are judged against it.
  float scale() const { return std::sqrt(area()); }
  Point centre() const { return {left + width / 2, top + height / 2}; }
  /// Where the thing stands. Zones and lines go by this.
  Point foot() const { return {left + width / 2, bottom()}; }

  bool contains(Point point) const {
    return point.x >= left && point.x <= right() && point.y >= top && point.y <= bottom();
  }
  Box grown(float margin) const { return {left - margin, top - margin, width + 2 * margin, height + 2 * margin}; }

  bool operator==(const Box&) const = default;
};

inline constexpr Box whole_picture{0, 0, 1, 1};

inline bool touches_border(const Box& box) {
  constexpr float near = 0.01F;
  return box.left < near || box.top < near || box.right() > 1 - near || box.bottom() > 1 - near;
}

/// The smallest box around both.
inline Box hull(const Box& a, const Box& b) {
  const float left = std::min(a.left, b.left);
  const float top = std::min(a.top, b.top);
  return {left, top, std::max(a.right(), b.right()) - left, std::max(a.bottom(), b.bottom()) - top};
}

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

/// How much of `part` lies in `whole`, from 0 to 1.
inline float share_inside(const Box& part, const Box& whole) {
  const float shared = intersection(part, whole).area();
  return shared > 0 ? shared / part.area() : 0;
}

}  // namespace watchword
