#pragma once

#include <optional>
#include <string>

#include "media/ffmpeg.hpp"

namespace watchword::media {

/// Private to this module. FFmpeg answers the last digest challenge that a camera gives, and only with MD5. This asks
/// the camera again, with no login, and names that challenge's algorithm if it is another. Call it within
/// the scope of the camera's CertificateCheck.
std::optional<std::string> unusable_digest(const std::string& url, const AVIOInterruptCB& interrupt);

}  // namespace watchword::media
