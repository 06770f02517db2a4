#pragma once

#include <string_view>

#include "base/error.hpp"
#include "media/packet.hpp"

namespace watchword::media {

/// The video's format in a fragmented MP4, given the file's initialisation segment.
Result<std::shared_ptr<const VideoFormat>> stored_format(std::string_view header);

/// One of its samples, for a Decoder. It is shown at `time`.
Packet stored_packet(std::shared_ptr<const VideoFormat> format, std::string_view sample, MediaTime time);

std::string_view bytes_of(const Packet& packet);

}  // namespace watchword::media
