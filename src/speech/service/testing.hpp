#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "media/pcm_format.hpp"
#include "speech/service/voice.hpp"

/// Helpers for unit tests only.
namespace watchword::testing {

/// Takes any sound for speech.
class LoudnessAsVoice final : public speech::VoiceModel {
 public:
  Result<std::vector<float>> score(std::vector<float> rows, std::vector<float>& /*memory*/) const override {
    std::vector<float> probabilities;
    for (auto row = rows.begin(); row != rows.end(); row += row_samples) {
      probabilities.push_back(*std::max_element(row + context_samples, row + row_samples) > 0.1F ? 1 : 0);
    }
    return probabilities;
  }
};

/// A tone and silence in turns, each for the seconds given.
inline std::vector<float> tone_and_silence(const std::vector<double>& seconds) {
  std::vector<float> samples;
  for (std::size_t part = 0; part < seconds.size(); ++part) {
    for (int at = 0; at < seconds[part] * media::speech_rate; ++at) {
      samples.push_back(part % 2 == 1 ? 0 : at / 16 % 2 == 0 ? 0.25F : -0.25F);
    }
  }
  return samples;
}

}  // namespace watchword::testing
