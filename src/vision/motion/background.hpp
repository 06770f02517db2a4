#pragma once

#include "vision/motion/exposure.hpp"
#include "vision/motion/miniature.hpp"

namespace watchword::vision {

/// What the picture looks like with nothing in it, and how far each pixel may stray from that.
class Background {
 public:
  Background() = default;
  explicit Background(const Miniature& picture);

  /// Keeps what was learned, at the size of `picture`.
  void rescale(const Miniature& picture);

  /// Measures the exposure, on pixels outside `ignored` and, unless that leaves too few, outside `moving`.
  void expose(const Miniature& picture, const cv::Mat& moving, const cv::Mat& ignored, int threshold);

  /// Marks the pixels that differ, at the exposure that was measured last. Chroma may be empty.
  void subtract(const Miniature& picture, const cv::Mat& ignored, cv::Mat& moving);

  /// Learns from the picture that was subtracted last, except where it is `hidden`.
  void learn(const Miniature& picture, const cv::Mat& hidden, Duration elapsed);

  /// Takes the pixels in `mask` as they are.
  void absorb(const Miniature& picture, const cv::Mat& mask);

  /// The background at the present exposure.
  const Miniature& expected() const { return expected_; }
  const cv::Mat& difference() const { return difference_; }

  /// The least change of brightness that counts at this picture's contrast and noise.
  double threshold() const { return threshold_; }

 private:
  void update_tolerance();

  Miniature mean_;  // Float, as is the next.
  cv::Mat noise_;   // The mean difference in brightness.
  Miniature expected_;
  Miniature tolerance_;
  Miniature limit_;  // The largest difference that is not motion.
  cv::Mat difference_;
  Exposure exposure_;
  std::array<Exposure, 2> tints_;
  double contrast_ = 0;
  double threshold_ = 0;
};

/// The threshold for motion, lowered if the picture is dark or flat.
double threshold_for(const cv::Mat& luma, int threshold);

}  // namespace watchword::vision
