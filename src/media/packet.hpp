#pragma once

#include <memory>
#include <string>

#include "media/frame.hpp"

struct AVCodecParameters;
struct AVPacket;

namespace watchword::media {

/// What is needed to decode or remux a run of packets. A source makes a new one whenever any of it changes.
struct VideoFormat {
  std::string codec;         ///< FFmpeg's name: h264, hevc, mjpeg and so on.
  std::string codec_string;  ///< RFC 6381. Empty unless the stream can go to a browser as MP4.
  Size size;                 ///< As it is shown: upright, with square pixels. Zero when only decoding tells.
  std::shared_ptr<const AVCodecParameters> parameters;
  bool is_shown_as_stored = true;  ///< It is neither turned nor stretched.
};

/// One compressed picture. Copies share the bytes, which never change.
struct Packet {
  std::shared_ptr<const AVPacket> data;
  std::shared_ptr<const VideoFormat> format;
  std::size_t bytes = 0;
  bool keyframe = false;
  MediaTime time;         ///< When it is shown.
  MediaTime decode_time;  ///< Rises strictly, and is never after `time`.
  MonoTime arrival;
};

struct SoundFormat {
  std::string codec;  ///< FFmpeg's name: aac, pcm_alaw and so on.
  bool fits_mp4 = false;
  std::shared_ptr<const AVCodecParameters> parameters;
};

/// Some milliseconds of compressed sound. Copies share the bytes, which never change.
struct SoundPacket {
  std::shared_ptr<const AVPacket> data;
  std::shared_ptr<const SoundFormat> format;
  std::size_t bytes = 0;
  MediaTime time;  ///< On the video's timeline. Rises strictly.
};

}  // namespace watchword::media
