#pragma once

#include "base/json_object.hpp"
#include "events/traits.hpp"

/// Private to this module: how `track_traits` spells traits, so that its indexes can be searched without its rows.
namespace watchword::store {

// The bits of `marks`.
inline std::int64_t mark_of(events::Colour colour) { return std::int64_t{1} << std::to_underlying(colour); }
inline std::int64_t mark_of(events::TrackSize size) { return std::int64_t{1} << (16 + std::to_underlying(size)); }
inline std::int64_t mark_of(events::Heading way) { return std::int64_t{1} << (20 + std::to_underlying(way)); }

/// `cells` has a bit for each cell of an 8 by 7 grid. These are the ones that an area touches.
inline std::int64_t cells_under(const Box& area) {
  const auto cell = [](float place, int count) { return std::clamp(static_cast<int>(place * count), 0, count - 1); };
  std::int64_t cells = 0;
  for (int row = cell(area.top, 7); row <= cell(area.bottom(), 7); ++row) {
    for (int column = cell(area.left, 8); column <= cell(area.right(), 8); ++column)
      cells |= std::int64_t{1} << (8 * row + column);
  }
  return cells;
}

/// `zones` is a row of these.
inline std::string zone_mark(const std::string& zone) { return "," + json_text(zone); }

}  // namespace watchword::store
