#include "config/shapes.hpp"

#include <algorithm>
#include <cmath>

#include "base/format.hpp"
#include "config/limits.hpp"

namespace watchword::config {
namespace {

float read_coordinate(const Field& field) {
  const double value = field.number();
  if (value >= 2) {
    field.refuse(formatted(
        "{} looks like pixels, but coordinates are fractions from 0 to 1; divide by the picture's width or height",
        value));
  }
  if (value < 0 || value > 1) field.refuse(formatted("{} is outside the picture; coordinates run from 0 to 1", value));
  return static_cast<float>(value);
}

Point read_point(const Field& field) {
  const auto pair = field.list(2, "[0.25, 0.5] for a point");
  if (pair.size() != 2) field.refuse("a point needs two numbers, such as [0.25, 0.5]");
  return {read_coordinate(pair[0]), read_coordinate(pair[1])};
}

/// Twice the signed area of the triangle.
float turn(Point a, Point b, Point c) { return (b.x - a.x) * (c.y - a.y) - (b.y - a.y) * (c.x - a.x); }

float distance_between(Point a, Point b) { return std::hypot(a.x - b.x, a.y - b.y); }

bool is_flat(const Polygon& polygon) {
  const Point first = polygon.front();
  const Point farthest = std::ranges::max(polygon, {}, [&](Point point) { return distance_between(first, point); });
  return std::ranges::all_of(polygon, [&](Point point) { return std::abs(turn(first, farthest, point)) < 1e-6F; });
}

bool crosses_itself(const Polygon& polygon) {
  for (std::size_t first = 0; first < polygon.size(); ++first) {
    for (std::size_t second = first + 2; second < polygon.size(); ++second) {
      const Point a = polygon[first];
      const Point b = polygon[first + 1];
      const Point c = polygon[second];
      const Point d = polygon[(second + 1) % polygon.size()];
      if (turn(a, b, c) * turn(a, b, d) < -1e-9F && turn(c, d, a) * turn(c, d, b) < -1e-9F) return true;
    }
  }
  return false;
}

/// Andrew's monotone chain.
Polygon convex_hull(Polygon points) {
  std::ranges::sort(points, {}, [](Point point) { return std::pair(point.x, point.y); });
  Polygon hull;
  for (int half = 0; half < 2; ++half) {
    const std::size_t base = hull.size();
    for (const Point point : points) {
      while (hull.size() >= base + 2 && turn(hull[hull.size() - 2], hull.back(), point) <= 0) hull.pop_back();
      hull.push_back(point);
    }
    hull.pop_back();
    std::ranges::reverse(points);
  }
  return hull;
}

Polygon read_polygon(const Field& field) {
  Polygon polygon;
  for (const Field& point : field.list(limits::points, "[[0, 0], [1, 0], [1, 1]]"))
    polygon.push_back(read_point(point));
  if (polygon.size() < 3) field.refuse(formatted("a polygon needs at least 3 points, not {}", polygon.size()));
  if (is_flat(polygon)) field.refuse("the points lie on one line, so the polygon has no area; move one");
  if (field.reading().folder && crosses_itself(polygon)) {
    field.warn("the outline crosses itself; list the points in order round the edge");
  }
  return polygon;
}

}  // namespace

std::vector<Polygon> read_masks(const Field& field) {
  std::vector<Polygon> masks;
  for (const Field& mask : field.list(limits::shapes, "[[[0, 0], [1, 0], [1, 1]]]"))
    masks.push_back(read_polygon(mask));
  return masks;
}

std::vector<Polygon> read_privacy_masks(const Field& field) {
  std::vector<Polygon> masks = read_masks(field);
  for (Polygon& mask : masks) {
    if (crosses_itself(mask)) mask = convex_hull(mask);
  }
  return masks;
}

std::vector<Zone> read_zones(const Field& field) {
  using namespace std::chrono_literals;
  std::vector<Zone> zones;
  for (const Field& entry : field.named(limits::shapes)) {
    Zone& zone = zones.emplace_back(entry.name());
    entry.read_keys({
        {.name = "polygon", .read = [&](const Field& value) { zone.polygon = read_polygon(value); }, .required = true},
        {"dwell", [&](const Field& value) { zone.dwell = value.duration(0s, 30 * 24h); }},
    });
  }
  std::ranges::sort(zones, {}, &Zone::name);
  return zones;
}

std::vector<Line> read_lines(const Field& field) {
  std::vector<Line> lines;
  for (const Field& entry : field.named(limits::shapes)) {
    Line& line = lines.emplace_back(entry.name());
    entry.read_keys({
        {.name = "from", .read = [&](const Field& value) { line.from = read_point(value); }, .required = true},
        {.name = "to", .read = [&](const Field& value) { line.to = read_point(value); }, .required = true},
    });
    if (distance_between(line.from, line.to) < 1e-4F) entry.refuse("from and to are the same point; move one");
  }
  std::ranges::sort(lines, {}, &Line::name);
  return lines;
}

}  // namespace watchword::config
