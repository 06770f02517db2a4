#pragma once

#include <span>
#include <string>

#include "base/error.hpp"
#include "media/packet.hpp"

namespace watchword::media {

/// The initialisation segment of a fragmented MP4.
Result<std::string> mux_header(const VideoFormat& format);

/// One fragment of packets that share a format, copied as they are. Its times count from `origin`, and `end` is the
/// decoding time of the packet that follows.
Result<std::string> mux_fragment(std::span<const Packet> packets, MediaTime origin, MediaTime end, int number);

}  // namespace watchword::media
