#pragma once

#include <span>

#include "base/geometry.hpp"
#include "media/painter.hpp"

namespace watchword::vision {

/// A copy of the frame that is black inside the masks, and for two pixels round them, where compression and scaling
/// smear what they hide. With no mask, the frame itself.
media::Frame paint_out(const media::Frame& frame, std::span<const Polygon> masks);

/// One that calls paint_out().
media::Painter painter_of(const std::vector<Polygon>& masks);

}  // namespace watchword::vision
