#include "vision/detect/detr.hpp"

#include <algorithm>

#include "events/labels.hpp"
#include "vision/detect/detr_graph.hpp"
#include "vision/detect/network_detector.hpp"

namespace watchword::vision {
namespace {

// It was trained on larger pictures, which cost more without finding more.
constexpr DetectorTraits detr_traits{.native_size = {640, 640}, .any_size = true, .slow = true};

// Its queries share out the objects, so only a near copy of a box is a repeat.
constexpr float detr_max_overlap = 0.7F;

/// The category numbers that COCO never used.
constexpr std::array detr_unused_classes{0, 12, 26, 29, 30, 45, 66, 68, 69, 71, 83};

InputFormat detr_input_format() {
  constexpr std::array imagenet_mean{0.485F, 0.456F, 0.406F};
  constexpr std::array imagenet_deviation{0.229F, 0.224F, 0.225F};
  InputFormat format;
  for (int plane = 0; plane < 3; ++plane) {
    format.scale[plane] = 1 / (255 * imagenet_deviation[plane]);
    format.offset[plane] = -imagenet_mean[plane] / imagenet_deviation[plane];
  }
  return format;
}

Proposal detr_best_class(std::span<const float> scores) {
  Proposal best;
  for (int category = 0, index = 0; category < detr_classes; ++category) {
    if (std::ranges::contains(detr_unused_classes, category)) continue;
    if (scores[category] > best.score) best = {.score = scores[category], .class_index = index};
    ++index;
  }
  return best;
}

class DetrDetector final : public NetworkDetector {
 public:
  explicit DetrDetector(DetrNetwork network)
      : NetworkDetector(detr_traits, detr_input_format(), events::coco_labels()), network_(std::move(network)) {}

 private:
  Result<std::vector<Proposal>> search(const infer::Tensor& picture, media::Size canvas, float min_score,
                                       std::stop_token stop) const override {
    const auto outputs = network_.front.run({&picture, 1}, stop).and_then([&](const auto& features) {
      return network_.back.run(features, stop);
    });
    infer::return_free_memory();  // Or each worker's heap would keep about a hundred megabytes.
    if (!outputs) return std::unexpected(outputs.error());

    std::vector<Proposal> proposals;
    for (int query = 0; query < detr_queries; ++query) {
      Proposal proposal = detr_best_class(outputs->front().values().subspan(query * (detr_classes + 1)));
      if (proposal.score < min_score) continue;
      const auto box = outputs->back().values().subspan(query * 4);
      proposal.box =
          centred_box(box[0] * canvas.width, box[1] * canvas.height, box[2] * canvas.width, box[3] * canvas.height);
      proposals.push_back(proposal);
    }
    return suppress_overlaps(std::move(proposals), detr_max_overlap);
  }

  DetrNetwork network_;
};

}  // namespace

Result<std::shared_ptr<const Detector>> load_detr(const std::filesystem::path& weights, infer::Device device,
                                                  int threads, std::stop_token stop) {
  auto network = build_detr(weights, device, threads, stop);
  if (network) return std::make_shared<DetrDetector>(std::move(*network));
  if (network.error().fault == Fault::cancelled) return std::unexpected(network.error());
  return fail(network.error().fault, "cannot load DETR ResNet-50, the one detector that is read from safetensors: {}",
              network.error().message);
}

}  // namespace watchword::vision
