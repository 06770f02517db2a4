#include "vision/brightener.hpp"

#include <algorithm>
#include <opencv2/core.hpp>

#include "vision/motion/foreground.hpp"
#include "vision/track/appearance.hpp"

namespace watchword::vision {

media::Frame Brightener::apply(const media::Frame& frame) {
  constexpr float dark_below = 120;
  constexpr float wanted_range = 200;
  constexpr float most_gain = 6;
  constexpr double memory_seconds = 2;

  std::vector<int> samples;
  for (const Point point : grid_points(whole_picture, 20, 15)) samples.push_back(value_at(frame.luma, point));
  std::ranges::sort(samples);
  const std::size_t outliers = samples.size() / 50;
  const float share = measured_ ? std::min(1.0, to_seconds(frame.time - *measured_) / memory_seconds) : 1;
  darkest_ = std::lerp(darkest_, static_cast<float>(samples[outliers]), share);
  brightest_ = std::lerp(brightest_, static_cast<float>(samples[samples.size() - 1 - outliers]), share);
  measured_ = frame.time;

  // It sets in gradually as the light fails.
  const float darkness = std::clamp((dark_below - brightest_) / (dark_below / 2), 0.0F, 1.0F);
  const float gain = std::lerp(1.0F, std::clamp(wanted_range / (brightest_ - darkest_ + 1), 1.0F, most_gain), darkness);
  if (gain < 1.05F) return frame;

  const auto [width, height] = frame.size();
  cv::Mat stretched;
  cv::Mat(height, width, CV_8U, const_cast<std::uint8_t*>(frame.luma.data), frame.luma.stride)
      .convertTo(stretched, CV_8U, gain, darkest_ * (1 - gain));
  media::Frame brightened = frame;
  brightened.luma = {stretched.data, static_cast<int>(stretched.step), frame.size()};
  brightened.pixels = std::make_shared<std::pair<cv::Mat, std::shared_ptr<const void>>>(stretched, frame.pixels);
  return brightened;
}

}  // namespace watchword::vision
