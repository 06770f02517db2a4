#pragma once

#include <string>

#include "media/segment_ring.hpp"

namespace watchword::media {

/// A live HLS media playlist (RFC 8216) of the newest segments, which must not be empty. It names "init-RUN.mp4" and
/// "NUMBER.m4s".
std::string write_playlist(const Segments& segments);

}  // namespace watchword::media
