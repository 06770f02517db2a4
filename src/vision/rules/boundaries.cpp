#include "vision/rules/boundaries.hpp"

namespace watchword::vision {
namespace {

/// A zone too narrow to get deep into is entered by staying in it.
constexpr Duration shallow_entry_time = std::chrono::milliseconds(500);

float dot_product(Point a, Point b) { return a.x * b.x + a.y * b.y; }

/// Positive on the viewer's right of a line drawn from top to bottom.
float offset_from(const config::Line& line, Point point) {
  const Point along = line.to - line.from;
  return dot_product(point - line.from, {along.y, -along.x}) / length(along);
}

/// 0 level with `from`, and 1 level with `to`.
float progress_along(Point from, Point to, Point point) {
  return dot_product(point - from, to - from) / dot_product(to - from, to - from);
}

/// Nobody enters or leaves by an edge that runs along the picture's border.
bool along_border(Point a, Point b) {
  constexpr float near = 0.01F;
  return std::max(a.x, b.x) < near || std::max(a.y, b.y) < near || std::min(a.x, b.x) > 1 - near ||
         std::min(a.y, b.y) > 1 - near;
}

/// The distance to the nearest edge: positive inside, negative outside.
float depth_in(const Polygon& polygon, Point point) {
  float nearest = INFINITY;
  float nearest_open = INFINITY;
  for (std::size_t i = 0; i < polygon.size(); ++i) {
    const Point a = polygon[i];
    const Point b = polygon[(i + 1) % polygon.size()];
    if (a == b) continue;

    const float distance = length(a + (b - a) * std::clamp(progress_along(a, b, point), 0.0F, 1.0F) - point);
    nearest = std::min(nearest, distance);
    if (!along_border(a, b)) nearest_open = std::min(nearest_open, distance);
  }
  return contains(polygon, point) ? nearest_open : -nearest;
}

}  // namespace

std::optional<LineWatch::Crossing> LineWatch::update(const config::Line& line, const Footing& footing) {
  if (line.from == line.to) return std::nullopt;
  const float offset = offset_from(line, footing.point);
  const bool right = offset > 0;
  if (const float before = offset_from(line, last_.value_or(footing.point)); (before > 0) != right) {
    const Point meeting = *last_ + (footing.point - *last_) * (before / (before - offset));
    const float progress = progress_along(line.from, line.to, meeting);
    passed_between_ends_ = progress >= 0 && progress <= 1;
  }
  last_ = footing.point;
  if (std::abs(offset) < footing.margin) return std::nullopt;

  const bool crossed = settled_right_ == !right && passed_between_ends_;
  if (settled_right_ == !right) went_around_ = !crossed;
  settled_right_ = right;
  if (!crossed) return std::nullopt;
  return right ? Crossing::left_to_right : Crossing::right_to_left;
}

std::optional<ZoneWatch::Change> ZoneWatch::update(const config::Zone& zone, const Footing& footing) {
  // A thing cut off by the border stands just inside it, so that a zone drawn to the border holds it.
  const Point point{std::clamp(footing.point.x, 0.01F, 0.99F), std::clamp(footing.point.y, 0.01F, 0.99F)};
  const float depth = depth_in(zone.polygon, point);
  if (!entered_) {
    inside_since_ = depth > 0 ? inside_since_.value_or(footing.time) : std::optional<MediaTime>();
    entered_ = inside_since_ && (depth > footing.margin || footing.time - *inside_since_ >= shallow_entry_time);
    return entered_ ? std::optional(Change::enter) : std::nullopt;
  }
  if (depth < -footing.margin) {
    *this = {};
    return Change::exit;
  }
  if (dwelt_ || !zone.dwell || footing.time - *inside_since_ < *zone.dwell) return std::nullopt;
  dwelt_ = true;
  return Change::dwell;
}

std::optional<Duration> ZoneWatch::dwell_left(const config::Zone& zone, MediaTime now) const {
  if (!entered_ || dwelt_ || !zone.dwell) return std::nullopt;
  return *inside_since_ + *zone.dwell - now;
}

}  // namespace watchword::vision
