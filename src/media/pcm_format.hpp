#pragma once

namespace watchword::media {

/// All sound is made into one channel of floats at this rate, which speech models take.
inline constexpr int speech_rate = 16'000;

/// Raw sound as a client sends it: little-endian, with its channels interleaved.
struct PcmFormat {
  enum class Encoding { u8, s16, s24, s32, f32 };

  int sample_rate = speech_rate;
  int channels = 1;
  Encoding encoding = Encoding::s16;
};

}  // namespace watchword::media
