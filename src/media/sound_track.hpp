#pragma once

// Private to this module.

#include <vector>

#include "media/demuxer.hpp"
#include "media/mono_converter.hpp"

namespace watchword::media {

/// Decodes the first sound stream of a connection or pipe as it comes. Its clock is the count of samples, since many
/// such streams have no other. Timestamps only tell where sound is missing.
class SoundTrack {
 public:
  struct Piece {
    Duration gap{};              ///< Of missing sound before it.
    std::vector<float> samples;  ///< One channel at speech_rate. Empty at the end.
  };

  explicit SoundTrack(Demuxer& demuxer) : demuxer_(demuxer) {}

  Result<Piece> read();

  /// FFmpeg's name. Known after read() has given sound.
  std::string codec() const { return decoder_ ? avcodec_get_name(decoder_->codec_id) : ""; }

 private:
  Result<> decode(const AVPacket* packet, std::vector<float>& mono);
  Duration gap_before(const AVPacket& packet);

  Demuxer& demuxer_;
  CodecHandle decoder_;
  FrameHandle frame_{av_frame_alloc()};
  MonoConverter converter_;
  std::optional<Duration> base_;  ///< A timestamp.
  double seconds_since_base_ = 0;
  bool heard_ = false;
  bool ended_ = false;
};

}  // namespace watchword::media
