#pragma once

#include <array>
#include <string>
#include <vector>

#include "infer/tensor.hpp"
#include "vision/detect/detector.hpp"

namespace watchword::vision {

/// How a network wants its picture: three planes of (byte * scale + offset), with padding to the right and below.
struct InputFormat {
  bool blue_first = false;
  std::array<float, 3> scale{1, 1, 1};
  std::array<float, 3> offset{};
  int multiple = 1;        ///< Of the width and height.
  bool stretched = false;  ///< The picture fills a fixed input, whatever its own shape.
};

/// `image` at the top left of a grey canvas, as a batch of one.
infer::Tensor to_input_tensor(const media::Image& image, media::Size canvas, const InputFormat& format);

/// A box in the pixels of a network's input.
struct Proposal {
  Box box;
  float score = 0;
  int class_index = 0;
};

inline Box centred_box(float x, float y, float width, float height) {
  return {x - width / 2, y - height / 2, width, height};
}

/// The best proposals, best first, without those that mostly cover a better one of their class.
std::vector<Proposal> suppress_overlaps(std::vector<Proposal> proposals, float max_iou);

/// What every detection network shares: cutting and scaling regions, and placing the boxes back in the frame.
class NetworkDetector : public Detector {
 public:
  /// No side of an input is longer, which bounds the memory of one run.
  static constexpr int max_side = 2560;

  NetworkDetector(DetectorTraits traits, InputFormat format, std::vector<std::string> labels)
      : traits_(traits), format_(format), labels_(std::move(labels)) {}

  DetectorTraits traits() const final { return traits_; }
  const std::vector<std::string>& labels() const final { return labels_; }
  Result<std::vector<Detection>> detect(const media::Frame& frame, std::span<const Region> regions, float min_score,
                                        std::stop_token stop) const final;
  Result<std::vector<std::vector<Detection>>> detect_each(const media::Frame& frame, std::span<const Region> regions,
                                                          float min_score, const std::stop_token& stop) const final;

 private:
  Result<std::vector<std::vector<Detection>>> search_sheets(const media::Frame& frame, std::span<const Region> regions,
                                                            float min_score, const std::stop_token& stop) const;

  /// Runs the network on a picture of the size `canvas`.
  virtual Result<std::vector<Proposal>> search(const infer::Tensor& picture, media::Size canvas, float min_score,
                                               std::stop_token stop) const = 0;

  DetectorTraits traits_;
  InputFormat format_;
  std::vector<std::string> labels_;
};

}  // namespace watchword::vision
