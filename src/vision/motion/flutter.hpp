#pragma once

#include "vision/motion/miniature.hpp"

namespace watchword::vision {

/// Tells things from leaves and water. Those move light about but keep a small area's mean colour nearly the same,
/// so this learns how far each cell's mean usually strays, and asks for much more than that.
class Flutter {
 public:
  /// `difference` is that of each pixel's brightness.
  void measure(const Miniature& picture, const Miniature& expected, const cv::Mat& difference);

  /// Learns from what was measured last.
  void learn(Duration elapsed, double threshold);

  /// Whether anything flutters. If not, there is nothing to filter.
  bool present() const { return present_; }

  /// Where the picture flutters, keeps only the cells that stood out when last measured.
  void filter(cv::Mat& moving) const;

 private:
  /// The mean of brightness and both chromas over cells of one size.
  struct Scale {
    cv::Mat change;  ///< From the background.
    cv::Mat last_change;
    cv::Mat earlier_change;
    cv::Mat usual;  ///< A running quantile of the size of the change.
    cv::Mat limit;
  };

  cv::Mat near_things(double threshold) const;

  std::array<Scale, 2> scales_;  // Single cells, and three by three.
  cv::Mat solid_;                // Cells around which the pixels changed all one way, as under a thing.
  cv::Mat fluttering_;
  bool present_ = false;
  Duration learned_for_{};
};

}  // namespace watchword::vision
