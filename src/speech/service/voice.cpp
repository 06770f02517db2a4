#include "speech/service/voice.hpp"

#include <algorithm>
#include <array>
#include <numeric>

#include "infer/session.hpp"
#include "media/pcm_format.hpp"

namespace watchword::speech {

/// Written by cmake/voice_model.cmake.
std::string_view embedded_silero();

namespace {

/// Takes either of the makers' exports: the one for a sequence of frames, or the usual one for a frame at a time.
class Silero final : public VoiceModel {
 public:
  explicit Silero(infer::Session session) : session_(std::move(session)) {}

  Result<std::vector<float>> score(std::vector<float> rows, std::vector<float>& memory) const override {
    memory.resize(2 * width);
    if (session_.inputs().size() != 3 || session_.outputs().size() < 2) return fail(Fault::invalid, "wrong inputs");
    return session_.outputs().size() == 3 ? score_together(std::move(rows), memory) : score_singly(rows, memory);
  }

 private:
  static constexpr std::int64_t width = 128;
  static constexpr std::int64_t row_length = row_samples;

  Result<std::vector<float>> score_together(std::vector<float> rows, std::vector<float>& memory) const {
    const std::int64_t count = std::ssize(rows) / row_length;
    const std::array inputs{infer::Tensor({count, row_length}, std::move(rows)),
                            infer::Tensor({1, 1, width}, std::vector(memory.begin(), memory.begin() + width)),
                            infer::Tensor({1, 1, width}, std::vector(memory.begin() + width, memory.end()))};
    return session_.run(inputs).transform([&](const std::vector<infer::Tensor>& outputs) {
      memory = copy_of(outputs[1]);
      std::ranges::copy(outputs[2].values(), std::back_inserter(memory));
      return copy_of(outputs[0]);
    });
  }

  Result<std::vector<float>> score_singly(const std::vector<float>& rows, std::vector<float>& memory) const {
    std::vector<float> probabilities;
    for (auto row = rows.begin(); row != rows.end(); row += row_length) {
      const std::array inputs{infer::Tensor({1, row_length}, std::vector(row, row + row_length)),
                              infer::Tensor({2, 1, width}, memory),
                              infer::Tensor({}, std::vector<std::int64_t>{media::speech_rate})};
      const auto outputs = session_.run(inputs);
      if (!outputs) return std::unexpected(outputs.error());
      probabilities.push_back(copy_of(outputs->front()).at(0));
      memory = copy_of(outputs->back());
    }
    return probabilities;
  }

  static std::vector<float> copy_of(const infer::Tensor& tensor) {
    const std::span<const float> values = tensor.values();
    return {values.begin(), values.end()};
  }

  infer::Session session_;
};

}  // namespace

Result<std::shared_ptr<const VoiceModel>> load_voice_model(const std::filesystem::path& folder) {
  const std::filesystem::path file = folder / "silero_vad.onnx";
  const bool users = !folder.empty() && std::filesystem::exists(file);
  auto session = users ? infer::Session::open(file) : infer::Session::parse(embedded_silero());
  if (!session) return std::unexpected(session.error());
  auto model = std::make_shared<const Silero>(std::move(*session));
  std::vector<float> memory;
  const auto tried = model->score(std::vector<float>(2 * VoiceModel::row_samples), memory);
  if (!tried || tried->size() != 2) {
    return fail(Fault::invalid, "{} is not Silero VAD 5 or later; remove it to use the built-in one", file.string());
  }
  return model;
}

Result<std::vector<float>> VoiceDetector::hear(std::span<const float> samples) {
  constexpr float level = 0.5F;
  constexpr float faintest = level / 300;  // Any more gain would only raise the noise of rounding.
  constexpr float release = 0.985F;        // The gain doubles in a second and a half.
  constexpr float nothing = 2e-5F;         // Less than one step of 16-bit sound.

  constexpr int longest_memory_of_noise = 64;

  std::vector<float> rows;
  float loudest = 0;
  for (std::size_t start = 0; start < samples.size(); start += frame_samples) {
    const auto frame = samples.subspan(start, std::min(frame_samples, samples.size() - start));
    const float offset = std::reduce(frame.begin(), frame.end()) / static_cast<float>(frame.size());
    const auto [low, high] = std::ranges::minmax(frame);
    const float peak = std::max(high - offset, offset - low);
    loudest = std::max(loudest, peak);
    envelope_ = std::max({peak, envelope_ * release, faintest});

    const auto body = std::copy(row_.end() - VoiceModel::context_samples, row_.end(), row_.begin());
    const auto rest = std::ranges::transform(frame, body, [&](float x) { return (x - offset) * level / envelope_; });
    std::fill(rest.out, row_.end(), 0.0F);
    rows.insert(rows.end(), row_.begin(), row_.end());
  }
  // After seconds of noise the model expects more of it, and misses a lone word.
  if (loudest < nothing || quiet_frames_ >= longest_memory_of_noise) {
    memory_.clear();
    quiet_frames_ = 0;
  }
  if (loudest < nothing) return std::vector<float>(rows.size() / VoiceModel::row_samples);
  auto probabilities = model_.score(std::move(rows), memory_);
  for (const float probability : probabilities.value_or(std::vector<float>()))
    quiet_frames_ = probability < 0.1F ? quiet_frames_ + 1 : 0;
  return probabilities;
}

}  // namespace watchword::speech
