#pragma once

#include "vision/motion/motion.hpp"

namespace watchword::vision {

/// A frame and its motion, as a camera that did not shake would have given them.
struct Steadied {
  media::Frame frame;
  Motion motion;
};

/// Moves both back by `motion.shake`. The frame's edges are repeated where that leaves it bare.
Steadied steady(const media::Frame& frame, const Motion& motion);

inline Box moved_by(const Box& box, Point by) { return {box.left + by.x, box.top + by.y, box.width, box.height}; }

}  // namespace watchword::vision
