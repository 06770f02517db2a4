#pragma once

#include <memory>
#include <vector>

#include "base/error.hpp"
#include "media/packet.hpp"

namespace watchword::media {

std::shared_ptr<const SoundFormat> sound_format_of(const AVCodecParameters& declared);

/// How long a packet plays, if the format is AAC.
Duration aac_frame_length(const SoundFormat& format);

/// Decodes a camera's sound into one channel at speech_rate, and follows its changes of format. One caller at a time.
class SoundDecoder {
 public:
  SoundDecoder();
  ~SoundDecoder();

  /// Appends to `mono`. A damaged packet adds nothing; a format that cannot be decoded is an error.
  Result<> decode(const SoundPacket& packet, std::vector<float>& mono);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// Makes sound that MP4 cannot hold, such as G.711, into AAC with one channel at speech_rate. One caller at a time.
class AacConverter {
 public:
  AacConverter();
  ~AacConverter();

  /// Appends to `converted`, which runs about 0.2 s behind.
  Result<> convert(const SoundPacket& packet, std::vector<SoundPacket>& converted);

  /// Appends what is held back. Nothing may follow.
  void finish(std::vector<SoundPacket>& converted);

  const std::shared_ptr<const SoundFormat>& format() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace watchword::media
