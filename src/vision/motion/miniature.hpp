#pragma once

#include <array>
#include <opencv2/core.hpp>
#include <vector>

#include "base/geometry.hpp"
#include "media/frame.hpp"

namespace watchword::vision {

using Contour = std::vector<cv::Point>;

constexpr int chroma_reduction = 4;

/// A picture at the reduced size that motion works on. Copies share the pixels.
struct Miniature {
  cv::Mat luma;
  std::array<cv::Mat, 2> chroma;  ///< Smaller than luma by `chroma_reduction`.
};

cv::Mat reduce_luma(const media::Frame& frame);
std::array<cv::Mat, 2> reduce_chroma(const media::Frame& frame, cv::Size luma_size);

/// Halves a plane until it has at most `max_pixels`. The result may share the plane's pixels.
cv::Mat halve_to(cv::Mat plane, std::size_t max_pixels);

/// The plane with its content moved by `shift` pixels. Its edges are repeated.
cv::Mat shifted(const cv::Mat& plane, cv::Point2f shift);

/// Sets the pixels inside the polygons, which are in fractions of the picture.
void paint_masks(const std::vector<Polygon>& masks, cv::Mat& plane);

// OpenCV's operators with a scalar work in small blocks, and cost many times as much as these two.
cv::Mat above(const cv::Mat& values, double limit);
void cap(cv::Mat& values, double limit);

/// The weight of a new value in a running mean.
double learning_rate(Duration elapsed, Duration memory);

/// Reorders `values`, of which there must be some.
float take_quantile(std::vector<float>& values, float quantile);

}  // namespace watchword::vision
