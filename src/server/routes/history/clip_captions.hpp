#pragma once

#include "archive/clips/clip.hpp"

namespace watchword::server {

/// What the camera heard during the clip, as WebVTT on the clip's clock. `range` is what the clip was asked for.
Result<std::string> clip_captions(const store::Database& database, const std::string& camera, TimeRange range,
                                  const archive::Clip& clip);

}  // namespace watchword::server
