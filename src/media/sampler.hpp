#pragma once

#include <memory>

#include "base/error.hpp"
#include "media/packet.hpp"

namespace watchword::media {

/// Decodes a stream's keyframes and a few of its other packets, without those between them. Such a packet is drawn on
/// the last picture in place of the one that it refers to. The result is no true picture, but where the scene is
/// still it equals the last, and where something moves it does not. One caller at a time.
class Sampler {
 public:
  /// Whether this has been tried with the codec.
  static bool takes(const VideoFormat& format);

  /// For H.265, FFmpeg puts a flat picture of this level in place of one that is missing.
  static constexpr int blank_level = 128;
  static bool draws_on_blank(const VideoFormat& format) { return format.codec == "hevc"; }

  Sampler();
  ~Sampler();

  /// Gives the packet's own picture at once, even in a stream that reorders. The first packet must be a keyframe, and
  /// all must have its format. A keyframe that is damaged, or that does not stand alone, is a failure.
  Result<Frame> decode(const Packet& packet);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace watchword::media
