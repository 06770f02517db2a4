#include "vision/detect/picodet.hpp"

#include <algorithm>
#include <cmath>

#include "events/labels.hpp"
#include "vision/detect/network_detector.hpp"

namespace watchword::vision {
namespace {

constexpr std::size_t picodet_grids = 4;
constexpr std::size_t picodet_bins = 8;
constexpr float picodet_max_overlap = 0.5F;

/// It was trained on pixels with ImageNet's mean and deviation taken out.
constexpr InputFormat picodet_format{.scale = {1 / 58.395F, 1 / 57.12F, 1 / 57.375F},
                                     .offset = {-123.675F / 58.395F, -116.28F / 57.12F, -103.53F / 57.375F},
                                     .stretched = true};

int picodet_stride(std::size_t grid) { return 8 << grid; }

int picodet_cells(int pixels, std::size_t grid) { return (pixels + picodet_stride(grid) - 1) / picodet_stride(grid); }

/// The mean bin, under the softmax of `logits`.
float expected_bin(std::span<const float> logits) {
  const float greatest = std::ranges::max(logits);
  float total = 0;
  float weighted = 0;
  for (std::size_t bin = 0; bin < logits.size(); ++bin) {
    const float odds = std::exp(logits[bin] - greatest);
    total += odds;
    weighted += odds * bin;
  }
  return weighted / total;
}

class PicoDetector final : public NetworkDetector {
 public:
  PicoDetector(infer::Session session, media::Size input, int classes)
      : NetworkDetector({input, false}, picodet_format, events::default_labels(classes)),
        session_(std::move(session)) {}

 private:
  Result<std::vector<Proposal>> search(const infer::Tensor& picture, media::Size canvas, float min_score,
                                       std::stop_token stop) const override {
    const auto outputs = session_.run({&picture, 1}, stop);
    if (!outputs) return std::unexpected(outputs.error());
    std::vector<Proposal> proposals;
    const std::size_t classes = labels().size();
    for (std::size_t grid = 0; grid < picodet_grids; ++grid) {
      const auto scores = (*outputs)[grid].values();
      const auto sides = (*outputs)[picodet_grids + grid].values();
      const std::size_t cells = std::min(scores.size() / classes, sides.size() / (4 * picodet_bins));
      const auto stride = static_cast<float>(picodet_stride(grid));
      for (std::size_t cell = 0; cell < cells; ++cell) {
        const auto own = scores.subspan(cell * classes, classes);
        const auto best = std::ranges::max_element(own);
        if (*best < min_score) continue;
        const auto reach = [&](std::size_t side) {
          return stride * expected_bin(sides.subspan((4 * cell + side) * picodet_bins, picodet_bins));
        };
        const auto [line, column] = std::div(static_cast<int>(cell), picodet_cells(canvas.width, grid));
        const Box box{(column + 0.5F) * stride - reach(0), (line + 0.5F) * stride - reach(1), reach(0) + reach(2),
                      reach(1) + reach(3)};
        proposals.push_back({box, *best, static_cast<int>(best - own.begin())});
      }
    }
    return suppress_overlaps(std::move(proposals), picodet_max_overlap);
  }

  infer::Session session_;
};

}  // namespace

bool is_picodet(const infer::Session& session, media::Size input) {
  const auto& outputs = session.outputs();
  if (outputs.size() != 2 * picodet_grids) return false;
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    const std::size_t grid = i % picodet_grids;
    const infer::Shape& shape = outputs[i].shape;
    const std::int64_t cells = std::int64_t{picodet_cells(input.width, grid)} * picodet_cells(input.height, grid);
    if (outputs[i].type != infer::ElementType::float32 || shape.size() != 3 || shape[1] != cells) return false;
    const std::int64_t width = i < picodet_grids ? outputs.front().shape[2] : std::int64_t{4 * picodet_bins};
    if (width < 1 || shape[2] != width) return false;
  }
  return true;
}

std::shared_ptr<const Detector> make_picodet(infer::Session session, media::Size input) {
  const auto classes = static_cast<int>(session.outputs().front().shape[2]);
  return std::make_shared<PicoDetector>(std::move(session), input, classes);
}

}  // namespace watchword::vision
