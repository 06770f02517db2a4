#pragma once

#include <string>

#include "media/frame.hpp"

namespace watchword::media {

/// A copy of the frame with a line of ASCII in its bottom left corner, white on black.
Frame with_caption(const Frame& frame, const std::string& text);

}  // namespace watchword::media
