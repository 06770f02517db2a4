#pragma once

#include <array>

#include "base/geometry.hpp"
#include "media/frame.hpp"

namespace watchword::vision {

/// The mean Y, U and V of four bands down the middle of a box. It tells apart two things that pass each other.
using Colours = std::array<float, 12>;

Colours colours_of(const media::Frame& frame, const Box& box);

/// Near 0 for the same thing, and 1 or more for plainly different ones.
float colour_distance(const Colours& a, const Colours& b);

/// The pattern of light and dark in a box, whatever the exposure. It tells whether a thing is still in its place.
using Pattern = std::array<float, 144>;

Pattern pattern_of(const media::Frame& frame, const Box& box);

/// The correlation: 1 for the same pattern, near 0 for unrelated ones or a blank.
float likeness(const Pattern& a, const Pattern& b);

/// The pixel under a point, or the nearest one inside the plane.
inline int value_at(const media::Plane& plane, Point point) {
  const int x = std::clamp(static_cast<int>(point.x * plane.size.width), 0, plane.size.width - 1);
  const int y = std::clamp(static_cast<int>(point.y * plane.size.height), 0, plane.size.height - 1);
  return plane.data[y * plane.stride + x];
}

}  // namespace watchword::vision
