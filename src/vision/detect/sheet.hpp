#pragma once

#include <span>
#include <vector>

#include "media/frame.hpp"

namespace watchword::vision {

/// Views that stand side by side in one input, with their tops level.
struct Sheet {
  struct Place {
    std::size_t view = 0;
    int left = 0;
  };

  media::Size size;
  std::vector<Place> places;  ///< From left to right.
};

/// A run of a small network has a fixed cost like that of a small crop, so crops of about one height share a run.
/// Each view gets one place, except that an empty one gets none.
std::vector<Sheet> pack_sheets(std::span<const media::Size> views);

}  // namespace watchword::vision
