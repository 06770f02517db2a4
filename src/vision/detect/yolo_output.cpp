#include "vision/detect/yolo_output.hpp"

#include <algorithm>
#include <cmath>

namespace watchword::vision {
namespace {

constexpr int yolo_min_stride = 8;
constexpr int max_end_to_end_rows = 1000;
constexpr int coco_classes = 80;

Box yolox_box(std::span<const float> row, int cell, media::Size input) {
  int stride = yolo_min_stride;
  for (; cell >= (input.width / stride) * (input.height / stride); stride *= 2) {
    cell -= (input.width / stride) * (input.height / stride);
  }
  const auto [line, column] = std::div(cell, input.width / stride);
  return centred_box((row[0] + column) * stride, (row[1] + line) * stride, std::exp(row[2]) * stride,
                     std::exp(row[3]) * stride);
}

std::vector<Proposal> decode_yolo_rows(const YoloLayout& layout, std::span<const float> values, media::Size input,
                                       float min_score) {
  std::vector<Proposal> proposals;
  const std::size_t width = 5 + layout.classes;
  for (int index = 0; index * width < values.size(); ++index) {
    const auto row = values.subspan(index * width, width);
    if (row[4] < min_score) continue;
    const auto scores = row.subspan(5);
    const auto best = std::ranges::max_element(scores);
    if (const float score = row[4] * *best; score >= min_score) {
      const Box box = layout.family == YoloFamily::yolox ? yolox_box(row, index, input)
                                                         : centred_box(row[0], row[1], row[2], row[3]);
      proposals.push_back({box, score, static_cast<int>(best - scores.begin())});
    }
  }
  return proposals;
}

std::vector<Proposal> decode_yolo_columns(int classes, std::span<const float> values, float min_score) {
  const std::size_t cells = values.size() / (4 + classes);
  const auto at = [&](int row, std::size_t cell) { return values[row * cells + cell]; };
  std::vector<int> best(cells);
  for (int index = 1; index < classes; ++index) {
    for (std::size_t cell = 0; cell < cells; ++cell) {
      if (at(4 + index, cell) > at(4 + best[cell], cell)) best[cell] = index;
    }
  }
  std::vector<Proposal> proposals;
  for (std::size_t cell = 0; cell < cells; ++cell) {
    if (const float score = at(4 + best[cell], cell); score >= min_score) {
      proposals.push_back({centred_box(at(0, cell), at(1, cell), at(2, cell), at(3, cell)), score, best[cell]});
    }
  }
  return proposals;
}

std::vector<Proposal> decode_yolo_corners(int classes, std::span<const float> values, float min_score) {
  std::vector<Proposal> proposals;
  for (std::size_t start = 0; start < values.size(); start += 6) {
    const auto row = values.subspan(start, 6);
    if (row[4] >= min_score && row[5] >= 0 && row[5] < classes)
      proposals.push_back({{row[0], row[1], row[2] - row[0], row[3] - row[1]}, row[4], static_cast<int>(row[5])});
  }
  return proposals;
}

}  // namespace

infer::Shape YoloLayout::output_shape(media::Size input) const {
  if (family == YoloFamily::end_to_end) return {1, rows, 6};
  std::int64_t cells = 0;
  for (int stride = yolo_min_stride; stride <= max_stride; stride *= 2) {
    cells += (input.width / stride) * (input.height / stride);
  }
  if (family == YoloFamily::yolov8) return {1, 4 + classes, cells};
  return {1, family == YoloFamily::yolov5 ? 3 * cells : cells, 5 + classes};
}

std::optional<YoloLayout> recognise_yolo(const infer::Shape& output, media::Size input) {
  if (output.size() != 3) return std::nullopt;
  for (const YoloFamily family : {YoloFamily::yolox, YoloFamily::yolov5, YoloFamily::yolov8}) {
    const auto classes = static_cast<int>(family == YoloFamily::yolov8 ? output[1] - 4 : output[2] - 5);
    for (const int max_stride : {32, 64}) {
      const YoloLayout layout{family, classes, max_stride};
      if (classes > 0 && layout.output_shape(input) == output) return layout;
    }
  }
  if (output[0] == 1 && output[1] > 0 && output[1] <= max_end_to_end_rows && output[2] == 6)
    return YoloLayout{.family = YoloFamily::end_to_end, .classes = coco_classes, .rows = static_cast<int>(output[1])};
  return std::nullopt;
}

Result<std::vector<Proposal>> decode_yolo(const YoloLayout& layout, const infer::Tensor& output, media::Size input,
                                          float min_score) {
  if (output.shape() != layout.output_shape(input)) {
    return fail(Fault::invalid, "the model's output has the wrong shape for a {}x{} input; export it with a fixed size",
                input.width, input.height);
  }
  if (layout.family == YoloFamily::end_to_end) return decode_yolo_corners(layout.classes, output.values(), min_score);
  if (layout.family == YoloFamily::yolov8) return decode_yolo_columns(layout.classes, output.values(), min_score);
  return decode_yolo_rows(layout, output.values(), input, min_score);
}

}  // namespace watchword::vision
