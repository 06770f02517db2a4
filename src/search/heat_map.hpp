#pragma once

#include <span>

#include "events/traits.hpp"

namespace watchword::search {

struct HeatMap {
  static constexpr int columns = 64;
  static constexpr int rows = 36;
  static constexpr std::size_t most_paths = 200;

  static HeatMap of(std::span<const events::Trail> trails);

  /// Row by row, how many passed through each cell. One who lingers counts once, or a parked car would outshine all.
  std::vector<int> cells;
  /// Of all trails, or of an even sample.
  std::vector<std::vector<Point>> paths;
};

}  // namespace watchword::search
