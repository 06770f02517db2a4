#include "vision/track/appearance.hpp"

#include <numeric>

#include "vision/motion/foreground.hpp"

namespace watchword::vision {

Colours colours_of(const media::Frame& frame, const Box& box) {
  constexpr int side = 6;
  constexpr int bands = 4;
  const Box core{box.left + 0.3F * box.width, box.top + 0.1F * box.height, 0.4F * box.width, 0.75F * box.height};
  Colours colours{};
  const auto points = grid_points(core, side, side * bands);
  for (std::size_t i = 0; i < points.size(); ++i) {
    const std::size_t band = i / (side * side);
    colours[3 * band] += value_at(frame.luma, points[i]);
    colours[3 * band + 1] += value_at(frame.blue, points[i]);
    colours[3 * band + 2] += value_at(frame.red, points[i]);
  }
  for (float& value : colours) value /= side * side;
  return colours;
}

float colour_distance(const Colours& a, const Colours& b) {
  // Brightness varies far more than hue between two views of one thing.
  constexpr float distinct_brightness = 80;
  constexpr float distinct_hue = 12;
  float total = 0;
  for (std::size_t i = 0; i < a.size(); ++i)
    total += std::abs(a[i] - b[i]) / (i % 3 == 0 ? distinct_brightness : distinct_hue);
  return total / a.size();
}

Pattern pattern_of(const media::Frame& frame, const Box& box) {
  constexpr int cells = 12;
  constexpr int samples = 3;  // A side of a cell; averaging them keeps the noise out.
  Pattern pattern{};
  const auto points = grid_points(box, cells * samples, cells * samples);
  for (std::size_t i = 0; i < points.size(); ++i) {
    const std::size_t row = i / (cells * samples) / samples;
    const std::size_t column = i % (cells * samples) / samples;
    pattern[row * cells + column] += value_at(frame.luma, points[i]);
  }
  const float mean = std::reduce(pattern.begin(), pattern.end()) / pattern.size();
  for (float& value : pattern) value -= mean;
  const float norm = std::sqrt(likeness(pattern, pattern) + 1);
  for (float& value : pattern) value /= norm;
  return pattern;
}

float likeness(const Pattern& a, const Pattern& b) { return std::inner_product(a.begin(), a.end(), b.begin(), 0.0F); }

}  // namespace watchword::vision
