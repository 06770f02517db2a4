#pragma once

#include <string_view>

#include "base/error.hpp"
#include "media/frame.hpp"

namespace watchword::media {

/// Decodes one keyframe of a fragmented MP4, given the file's initialisation segment and the sample's bytes.
Result<Frame> decode_still(std::string_view header, std::string_view sample);

}  // namespace watchword::media
