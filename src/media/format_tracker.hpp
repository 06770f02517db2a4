#pragma once

#include "base/error.hpp"
#include "media/ffmpeg.hpp"
#include "media/packet.hpp"

namespace watchword::media {

/// Private to this module: follows a stream's format by the parameter sets in its keyframes, which outrank what the
/// SDP or the container said.
class FormatTracker {
 public:
  explicit FormatTracker(const AVCodecParameters& declared);

  /// Rewrites H.264 and H.265 packets as Annex B. False for a packet that is damaged, or that comes before the first
  /// keyframe that can be understood.
  bool take(AVPacket& packet);

  const std::shared_ptr<const VideoFormat>& format() const { return format_; }

 private:
  void adopt(std::string parameter_sets, const AVPacket& keyframe);

  ParametersHandle declared_;
  FilterHandle filter_;
  std::string parameter_sets_;
  std::shared_ptr<const VideoFormat> format_;
};

}  // namespace watchword::media
