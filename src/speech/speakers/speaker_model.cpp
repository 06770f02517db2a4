#include "speech/speakers/speaker_model.hpp"

#include <cmath>
#include <numbers>
#include <numeric>
#include <opencv2/core.hpp>

#include "infer/session.hpp"
#include "media/pcm_format.hpp"

namespace watchword::speech {
namespace {

constexpr int bank_count = 80;
constexpr int bank_frame = 400;
constexpr int bank_step = 160;
constexpr int bank_fft = 512;
constexpr int least_bank_frames = 30;

/// Kaldi's log-mel filter banks with its default settings, less their mean over time.
class FilterBanks {
 public:
  FilterBanks() : taper_(bank_frame), filters_(bank_count) {
    for (int at = 0; at < bank_frame; ++at)
      taper_[at] = std::pow(0.5 - 0.5 * std::cos(2 * std::numbers::pi * at / (bank_frame - 1)), 0.85);
    const auto mels = [](double hertz) { return std::log1p(hertz / 700); };
    const double spacing = (mels(media::speech_rate / 2.0) - mels(20)) / (bank_count + 1);
    for (int bank = 0; bank < bank_count; ++bank) {
      for (int line = 0; line < bank_fft / 2; ++line) {
        const double place = (mels(1.0 * line * media::speech_rate / bank_fft) - mels(20)) / spacing;
        if (const double weight = 1 - std::abs(place - bank - 1); weight > 0) filters_[bank].emplace_back(line, weight);
      }
    }
  }

  /// [frames, banks]. Sound that is too short for the model is repeated.
  std::vector<float> operator()(std::span<const float> samples) const {
    constexpr float emphasis = 0.97F;
    constexpr float full_scale = 32768;
    const int frames = std::max(least_bank_frames, (static_cast<int>(samples.size()) - bank_frame) / bank_step + 1);
    cv::Mat1f pieces(frames, bank_fft, 0.0F);
    for (int frame = 0; frame < frames; ++frame) {
      float* const piece = pieces[frame];
      for (int at = 0; at < bank_frame; ++at)
        piece[at] = full_scale * samples[(frame * bank_step + at) % samples.size()];
      const float offset = std::reduce(piece, piece + bank_frame) / bank_frame;
      for (int at = bank_frame - 1; at >= 0; --at)
        piece[at] = taper_[at] * (piece[at] - offset - emphasis * (piece[std::max(at - 1, 0)] - offset));
    }
    cv::Mat2f spectra;
    cv::dft(pieces, spectra, cv::DFT_ROWS | cv::DFT_COMPLEX_OUTPUT);

    std::vector<float> banks(frames * bank_count);
    for (int bank = 0; bank < bank_count; ++bank) {
      float mean = 0;
      for (int frame = 0; frame < frames; ++frame) {
        float power = 1e-3F;
        for (const auto& [line, weight] : filters_[bank])
          power += weight * spectra(frame, line).dot(spectra(frame, line));
        mean += banks[frame * bank_count + bank] = std::log(power);
      }
      for (int frame = 0; frame < frames; ++frame)
        banks[frame * bank_count + bank] -= mean / static_cast<float>(frames);
    }
    return banks;
  }

 private:
  std::vector<float> taper_;
  std::vector<std::vector<std::pair<int, float>>> filters_;
};

class CamPlusPlus final : public SpeakerModel {
 public:
  explicit CamPlusPlus(infer::Session session) : session_(std::move(session)) {}

  Result<Voiceprint> embed(std::span<const float> samples, std::stop_token stop) const override {
    std::vector<float> banks = banks_(samples);
    const std::int64_t frames = std::ssize(banks) / bank_count;
    const infer::Tensor input({1, frames, bank_count}, std::move(banks));
    return session_.run({&input, 1}, stop).transform([](const std::vector<infer::Tensor>& outputs) {
      const std::span<const float> values = outputs.at(0).values();
      const float length = std::sqrt(std::inner_product(values.begin(), values.end(), values.begin(), 1e-12F));
      Voiceprint print(values.begin(), values.end());
      for (float& value : print) value = std::isfinite(length) ? value / length : 0;
      return print;
    });
  }

 private:
  infer::Session session_;
  FilterBanks banks_;
};

}  // namespace

Result<std::shared_ptr<const SpeakerModel>> load_speaker_model(const std::filesystem::path& file) {
  auto session = infer::Session::open(file);
  if (!session) return std::unexpected(session.error());
  const std::vector<infer::Port>& inputs = session->inputs();
  if (inputs.size() != 1 || inputs[0].shape.size() != 3 || inputs[0].shape[2] != bank_count)
    return fail(Fault::invalid, "{} is not a speaker model that takes 80 filter banks, such as CAM++", file.string());
  return std::make_shared<const CamPlusPlus>(std::move(*session));
}

}  // namespace watchword::speech
