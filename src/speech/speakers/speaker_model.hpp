#pragma once

#include <filesystem>
#include <memory>
#include <span>
#include <stop_token>
#include <vector>

#include "base/error.hpp"

namespace watchword::speech {

/// Of length 1. The product of two is near 0 for different voices, and higher for the same.
using Voiceprint = std::vector<float>;

/// Tells voices apart. It is constant, so all workers share one.
class SpeakerModel {
 public:
  virtual ~SpeakerModel() = default;

  /// `samples` are at media::speech_rate, and there must be some.
  virtual Result<Voiceprint> embed(std::span<const float> samples, std::stop_token stop) const = 0;
};

/// CAM++, or another ONNX model that takes 80 Kaldi filter banks.
Result<std::shared_ptr<const SpeakerModel>> load_speaker_model(const std::filesystem::path& file);

}  // namespace watchword::speech
