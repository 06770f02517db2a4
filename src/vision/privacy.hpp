#pragma once

#include <span>

#include "media/frame.hpp"
#include "vision/geometry.hpp"

namespace watchword::vision {

/// A copy of the frame that is black inside the masks. With no mask, the frame itself.
media::Frame paint_out(const media::Frame& frame, std::span<const Polygon> masks);

}  // namespace watchword::vision
