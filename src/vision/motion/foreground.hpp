#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "base/geometry.hpp"
#include "media/frame.hpp"

namespace watchword::vision {

/// Which parts of a frame differ from the background, at a reduced size.
struct Foreground {
  media::Size size;
  std::vector<std::uint8_t> pixels;  ///< Non-zero for foreground. Empty when there is none.

  static Foreground everywhere() { return {{1, 1}, {255}}; }

  bool at(Point point) const;

  /// The share of `box` that is foreground and lies in none of `others`.
  float share(const Box& box, std::span<const Box> others = {}) const;
};

/// The middles of `columns` by `rows` equal cells of a box, row by row.
std::vector<Point> grid_points(const Box& box, int columns, int rows);

bool inside_any(Point point, std::span<const Box> boxes);

}  // namespace watchword::vision
