#include "vision/motion/exposure.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

#include "vision/motion/miniature.hpp"

namespace watchword::vision {
namespace {

constexpr float agreement_levels = 8;

float unexplained(const Exposure& exposure, BrightnessPair pair) {
  return std::abs(std::clamp(exposure.gain * pair.background + exposure.offset, 0.0F, 255.0F) - pair.now);
}

template <class Measure>
float quantile_of(std::span<const BrightnessPair> pairs, float quantile, Measure measure) {
  std::vector<float> values(pairs.size());
  std::ranges::transform(pairs, values.begin(), measure);
  return take_quantile(values, quantile);
}

/// Least squares over the pairs that agree with `guess`. A flat scene says little about gain, so the guess holds it.
Exposure refine_exposure(const Exposure& guess, std::span<const BrightnessPair> pairs) {
  constexpr double gain_stiffness = 25;
  double count = 0, x = 0, y = 0, xx = 0, xy = 0;
  for (const BrightnessPair pair : pairs) {
    if (unexplained(guess, pair) > agreement_levels || pair.now <= 1 || pair.now >= 254) continue;
    count += 1;
    x += pair.background;
    y += pair.now;
    xx += pair.background * pair.background;
    xy += pair.background * pair.now;
  }
  if (count == 0) return guess;
  x /= count;
  y /= count;
  const double gain = (xy / count - x * y + gain_stiffness * guess.gain) / (xx / count - x * x + gain_stiffness);
  return {static_cast<float>(gain), static_cast<float>(y - gain * x)};
}

}  // namespace

Exposure fit_exposure(std::span<const BrightnessPair> pairs) {
  if (pairs.empty()) return {};
  const std::array<Exposure, 3> guesses{{
      {},
      {.gain = quantile_of(pairs, 0.5F, [](BrightnessPair pair) { return (pair.now + 1) / (pair.background + 1); })},
      {.offset = quantile_of(pairs, 0.5F, [](BrightnessPair pair) { return pair.now - pair.background; })},
  }};
  Exposure best = *std::ranges::min_element(guesses, {}, [&](const Exposure& guess) {
    float total = 0;
    for (const BrightnessPair pair : pairs) total += std::min(unexplained(guess, pair), agreement_levels);
    return total;
  });
  best = refine_exposure(refine_exposure(best, pairs), pairs);
  // For Gaussian noise, a quarter of the differences lie within 0.32 standard deviations.
  best.noise = quantile_of(pairs, 0.25F, [&](BrightnessPair pair) { return unexplained(best, pair); }) / 0.32F;
  return best;
}

Exposure fit_tint(std::span<const BrightnessPair> pairs) {
  constexpr float grey = 128;
  if (pairs.empty()) return {};
  std::vector<float> gains;
  for (const BrightnessPair pair : pairs) {
    if (std::abs(pair.background - grey) > agreement_levels)
      gains.push_back((pair.now - grey) / (pair.background - grey));
  }
  Exposure tint{.gain = gains.empty() ? 1 : std::clamp(take_quantile(gains, 0.5F), 0.0F, 4.0F)};
  tint.offset = quantile_of(pairs, 0.5F, [&](BrightnessPair pair) { return pair.now - tint.gain * pair.background; });
  tint.noise = quantile_of(pairs, 0.5F, [&](BrightnessPair pair) { return unexplained(tint, pair); }) / 0.67F;
  return tint;
}

}  // namespace watchword::vision
