#pragma once

#include <array>
#include <cstdint>
#include <vector>

namespace watchword::events {

/// A track's box, stretched to a fixed size, in a margin that shows what is behind it.
struct Crop {
  static constexpr int box_width = 24;
  static constexpr int box_height = 48;
  static constexpr int side_margin = 6;
  static constexpr int end_margin = 4;
  static constexpr int width = box_width + 2 * side_margin;
  static constexpr int height = box_height + 2 * end_margin;

  std::array<std::uint8_t, std::size_t{3} * width * height> rgb{};
  float quality = 1;
  bool in_colour = true;  ///< False under infrared.
};

/// A track's best crops, from all over its life.
struct Crops {
  std::vector<Crop> items;
};

}  // namespace watchword::events
