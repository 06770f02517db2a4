#pragma once

#include <optional>

#include "vision/motion/miniature.hpp"

namespace watchword::vision {

/// Finds how far a picture is shifted against the background, from a few hundred of the background's edges.
class Shake {
 public:
  /// Picks the edges, at most one in each part of the picture, so that no one thing has most of them.
  void choose_edges(const cv::Mat& background, const cv::Mat& ignored, double threshold);

  /// In pixels. Zero unless one shift explains most of the edges.
  cv::Point2f measure(const cv::Mat& picture, const cv::Mat& background, MediaTime time);

  /// The last shift, less the mean one: the background may have been taken at the end of a swing.
  cv::Point2f from_usual_place() const { return shift_ - usual_; }

  /// The camera has come to rest in another place.
  bool displaced(MediaTime time) const;

  /// The share of the edges that an aligned picture still shows, in any light.
  double edges_kept(const cv::Mat& picture, const cv::Mat& background) const;

 private:
  struct Edge {
    cv::Point at;
    cv::Point across;  ///< From its middle to one side.
  };

  std::vector<Edge> edges_;
  cv::Point2f shift_;
  cv::Point2f usual_;
  cv::Point2f resting_at_;
  MediaTime resting_since_;
  MediaTime measured_at_;
  std::optional<MediaTime> shaking_since_;
  MediaTime shaken_at_;
};

}  // namespace watchword::vision
