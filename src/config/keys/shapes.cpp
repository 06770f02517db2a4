#include <algorithm>
#include <cmath>

#include "base/format.hpp"
#include "config/keys/keys.hpp"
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

Value declare_point(Point& point) { return as::custom(Value::Kind::point, point, read_point).called("Point"); }

Value declare_polygon(Polygon& polygon) {
  Point each;
  return as::list(3, limits::points, declare_point(each)).called("Polygon").read_by([&polygon](const Field& field) {
    polygon = read_polygon(field);
  });
}

Value declare_zone(Zone& zone) {
  static constexpr Duration most = std::chrono::days(30);
  const auto read_dwell = [&zone](const Field& field) { zone.dwell = field.duration({}, most); };
  return as::map({
      {"polygon", declare_polygon(zone.polygon), "List the points in order round the edge.", trait::required},
      {"dwell",
       {.kind = Value::Kind::duration, .reader = read_dwell, .most = to_seconds(most)},
       "A track that stays this long raises `zone.dwell`."},
      {"labels", as::words(zone.labels, &Field::labels).otherwise("the camera's"),
       "Only these labels raise the zone's events. The camera's own `labels` must have them."},
  });
}

Value declare_line(Line& line) {
  return as::map({
      {"from", declare_point(line.from), "The line starts here.", trait::required},
      {"to", declare_point(line.to), "The line ends here.", trait::required},
      {"labels", as::words(line.labels, &Field::labels).otherwise("the camera's"),
       "Only these labels raise the line's events. The camera's own `labels` must have them."},
  });
}

}  // namespace

Value declare_masks(std::vector<Polygon>& masks) {
  Polygon each;
  return as::list(0, limits::shapes, declare_polygon(each)).read_by([&masks](const Field& field) {
    for (const Field& mask : field.list(limits::shapes, "[[[0, 0], [1, 0], [1, 1]]]"))
      masks.push_back(read_polygon(mask));
  });
}

Value declare_privacy_masks(std::vector<Polygon>& masks) {
  return declare_masks(masks).then([&masks](const Field&) {
    for (Polygon& mask : masks) {
      if (crosses_itself(mask)) mask = convex_hull(mask);
    }
  });
}

Value declare_zones(std::vector<Zone>& zones) {
  Zone each;
  const auto read = [&zones](const Field& entry) { declare_zone(zones.emplace_back(entry.name())).read(entry); };
  const auto sort = [&zones](const Field&) { std::ranges::sort(zones, {}, &Zone::name); };
  return as::named(limits::shapes, declare_zone(each).called("Zone"), read).then(sort);
}

Value declare_lines(std::vector<Line>& lines) {
  Line each;
  const auto read = [&lines](const Field& entry) {
    Line& line = lines.emplace_back(entry.name());
    declare_line(line).read(entry);
    if (distance_between(line.from, line.to) < 1e-4F) entry.refuse("from and to are the same point; move one");
  };
  const auto sort = [&lines](const Field&) { std::ranges::sort(lines, {}, &Line::name); };
  return as::named(limits::shapes, declare_line(each).called("Line"), read).then(sort);
}

}  // namespace watchword::config
