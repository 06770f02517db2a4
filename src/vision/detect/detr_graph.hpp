#pragma once

#include <filesystem>
#include <stop_token>

#include "infer/session.hpp"

namespace watchword::vision {

inline constexpr int detr_queries = 100;
inline constexpr int detr_classes = 91;  ///< COCO's category numbers, with their gaps.

/// DETR (Carion et al., 2020). It is in two parts because the runtime holds three copies of a part's weights while
/// it prepares them.
struct DetrNetwork {
  /// From a normalised picture [1, 3, height, width] of any size to the input of `back`.
  infer::Session front;
  /// Gives, for each query, the probabilities of the classes and of "nothing"; then a box as centre and size in
  /// fractions of the picture.
  infer::Session back;
};

/// From weights with the names and shapes of facebook/detr-resnet-50.
Result<DetrNetwork> build_detr(const std::filesystem::path& weights, infer::Device device, int threads,
                               std::stop_token stop);

}  // namespace watchword::vision
