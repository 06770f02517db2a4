#pragma once

#include <filesystem>
#include <memory>
#include <span>
#include <vector>

#include "base/error.hpp"

namespace watchword::speech {

/// Voice is detected in frames of 32 ms.
inline constexpr std::size_t frame_samples = 512;

/// Tells speech from other sound. It is constant, so all workers share one.
class VoiceModel {
 public:
  /// A row is a frame, after the last samples of the one before.
  static constexpr std::size_t context_samples = 64;
  static constexpr std::size_t row_samples = context_samples + frame_samples;

  virtual ~VoiceModel() = default;

  /// The probability of speech in each row. `memory` goes from one call to the next, and is empty at first.
  virtual Result<std::vector<float>> score(std::vector<float> rows, std::vector<float>& memory) const = 0;
};

/// Silero VAD: silero_vad.onnx if `folder` has it, or else the copy inside the program.
Result<std::shared_ptr<const VoiceModel>> load_voice_model(const std::filesystem::path& folder);

/// Follows one sound. The model misses quiet speech, so it is shown every sound at the same level.
class VoiceDetector {
 public:
  explicit VoiceDetector(const VoiceModel& model) : model_(model) {}

  /// The probability of speech in each frame. Only the last frame of a sound may be short.
  Result<std::vector<float>> hear(std::span<const float> samples);

 private:
  const VoiceModel& model_;
  std::vector<float> memory_;
  std::vector<float> row_ = std::vector<float>(VoiceModel::row_samples);
  float envelope_ = 0;
  int quiet_frames_ = 0;  ///< Since the last sign of speech, or since the memory was cleared.
};

}  // namespace watchword::speech
