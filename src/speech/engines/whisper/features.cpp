#include "speech/engines/whisper/features.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <opencv2/core.hpp>

namespace watchword::whisper {
namespace {

constexpr int fft_length = 400;
constexpr int fft_bins = fft_length / 2 + 1;
constexpr double top_hertz = 8000;
constexpr float least_log_power = -10;
constexpr float log_power_range = 8;

// Slaney's scale: linear up to 1 kHz, which is 15 mels, and logarithmic above.
const double log_hertz_per_mel = std::log(6.4) / 27;
double to_hertz(double mels) { return mels < 15 ? mels * 1000 / 15 : 1000 * std::exp((mels - 15) * log_hertz_per_mel); }

/// The 30 s are mirrored at both ends.
float sample_at(std::span<const float> samples, int index) {
  constexpr int last = window_positions * position_samples - 1;
  const std::size_t mirrored = last - std::abs(last - std::abs(index));
  return mirrored < samples.size() ? samples[mirrored] : 0;
}

}  // namespace

MelSpectrogram::MelSpectrogram(int bins) : taper_(fft_length), filters_(bins) {
  for (int at = 0; at < fft_length; ++at) taper_[at] = 0.5 - 0.5 * std::cos(2 * std::numbers::pi * at / fft_length);
  const double spacing = (15 + std::log(top_hertz / 1000) / log_hertz_per_mel) / (bins + 1);
  for (int bin = 0; bin < bins; ++bin) {
    const double low = to_hertz(bin * spacing);
    const double middle = to_hertz((bin + 1) * spacing);
    const double high = to_hertz((bin + 2) * spacing);
    for (int line = 0; line < fft_bins; ++line) {
      const double hertz = line * top_hertz / (fft_bins - 1);
      const double height = std::min((hertz - low) / (middle - low), (high - hertz) / (high - middle));
      if (height <= 0) continue;
      if (filters_[bin].weights.empty()) filters_[bin].first = line;
      filters_[bin].weights.push_back(static_cast<float>(height * 2 / (high - low)));
    }
  }
}

std::vector<float> MelSpectrogram::operator()(std::span<const float> samples, int frames) const {
  const int sounding = std::min(frames, static_cast<int>(samples.size() + fft_length / 2) / frame_samples + 1);
  cv::Mat1f pieces(sounding, fft_length);
  for (int frame = 0; frame < sounding; ++frame) {
    float* const piece = pieces[frame];
    const int start = frame * frame_samples - fft_length / 2;
    for (int at = 0; at < fft_length; ++at) piece[at] = taper_[at] * sample_at(samples, start + at);
  }
  cv::Mat2f spectra;
  cv::dft(pieces, spectra, cv::DFT_ROWS | cv::DFT_COMPLEX_OUTPUT);

  std::vector<float> features(filters_.size() * frames, least_log_power);
  std::vector<float> power(fft_bins);
  for (int frame = 0; frame < sounding; ++frame) {
    const cv::Vec2f* const lines = spectra[frame];
    for (int line = 0; line < fft_bins; ++line) power[line] = lines[line].dot(lines[line]);
    for (std::size_t bin = 0; bin < filters_.size(); ++bin) {
      const auto& [first, weights] = filters_[bin];
      const float sum = std::inner_product(weights.begin(), weights.end(), power.begin() + first, 0.0F);
      // Samples that are not numbers count as silence.
      if (std::isnormal(sum)) features[bin * frames + frame] = std::max(least_log_power, std::log10(sum));
    }
  }
  const float floor = std::ranges::max(features) - log_power_range;
  for (float& feature : features) feature = (std::max(feature, floor) + 4) / 4;
  return features;
}

std::vector<bool> loud_positions(std::span<const float> samples) {
  std::vector<float> energies(positions_in(samples));
  if (energies.empty()) return {};
  for (std::size_t at = 0; at < samples.size(); ++at) {
    if (std::isfinite(samples[at])) energies[at / position_samples] += samples[at] * samples[at];
  }
  std::vector<float> sorted = energies;
  std::ranges::sort(sorted);
  // 6 dB above the background, but between 30 and 15 dB below the loud parts.
  const float speech = sorted[sorted.size() * 95 / 100];
  const float threshold = std::clamp(4 * sorted[sorted.size() / 10], speech / 1000, speech / 32);
  std::vector<bool> loud;
  loud.reserve(energies.size());
  for (const float energy : energies) loud.push_back(energy > threshold);
  return loud;
}

}  // namespace watchword::whisper
