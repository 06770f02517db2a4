#pragma once

#include <optional>
#include <span>

#include "media/frame.hpp"
#include "vision/motion/foreground.hpp"

namespace watchword::vision {

/// A thing to find again in the next frame.
struct FlowQuery {
  Box box;
  std::span<const Box> occluders;  ///< Pixels in these belong to other things.
  Point expected;                  ///< The likeliest shift.
  float reach = 0;                 ///< How far from that to look.
};

/// How far the foreground in a box has moved between two frames. Empty if too little of it can be found.
std::optional<Point> measure_flow(const media::Plane& before, const Foreground& foreground, const media::Plane& after,
                                  const FlowQuery& query);

}  // namespace watchword::vision
