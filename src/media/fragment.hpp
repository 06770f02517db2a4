#pragma once

#include <span>
#include <string>

#include "base/error.hpp"
#include "media/packet.hpp"

namespace watchword::media {

/// What a fragmented MP4 holds. The video is track 1.
struct Tracks {
  std::shared_ptr<const VideoFormat> video;
  std::shared_ptr<const SoundFormat> sound;  ///< Null, or one that fits MP4.
};

/// The keyframe's format with the picture's size in it, which MP4 needs, and which some formats leave to the decoder.
Result<std::shared_ptr<const VideoFormat>> sized_format(const Packet& keyframe);

/// The initialisation segment of a fragmented MP4.
Result<std::string> mux_header(const Tracks& tracks);

/// One fragment of packets, copied as they are. Its times count from `origin`, and `end` is the decoding time of the
/// picture that follows.
Result<std::string> mux_fragment(const Tracks& tracks, std::span<const Packet> video,
                                 std::span<const SoundPacket> sound, MediaTime origin, MediaTime end, int number);

}  // namespace watchword::media
