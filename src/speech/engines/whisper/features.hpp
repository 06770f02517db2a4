#pragma once

#include <span>
#include <vector>

#include "base/time.hpp"

namespace watchword::whisper {

inline constexpr int frame_samples = 160;

/// The encoder has one position for two frames.
inline constexpr int position_samples = 2 * frame_samples;
inline constexpr Duration position_duration = std::chrono::milliseconds(20);
inline constexpr int window_positions = 1500;

inline int positions_in(std::span<const float> samples) {
  return static_cast<int>((samples.size() + position_samples - 1) / position_samples);
}

/// Whisper's log-mel spectrogram.
class MelSpectrogram {
 public:
  explicit MelSpectrogram(int bins);

  /// [bins, frames]: the first frames of 30 s that start with `samples` and go on in silence.
  std::vector<float> operator()(std::span<const float> samples, int frames) const;

 private:
  struct Filter {
    int first = 0;
    std::vector<float> weights;
  };

  std::vector<float> taper_;
  std::vector<Filter> filters_;
};

/// For each position, whether it is loud enough, beside the rest, to be speech.
std::vector<bool> loud_positions(std::span<const float> samples);

}  // namespace watchword::whisper
