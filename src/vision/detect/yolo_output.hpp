#pragma once

#include <optional>
#include <vector>

#include "infer/tensor.hpp"
#include "vision/detect/network_detector.hpp"

namespace watchword::vision {

/// A YOLO network predicts for each cell of several grids, with strides of 8, 16, 32 and sometimes 64 pixels.
enum class YoloFamily {
  yolox,       ///< [1, cells, 5 + classes]: a box relative to its cell, objectness, class scores.
  yolov5,      ///< [1, 3 * cells, 5 + classes]: a box in pixels, objectness, class scores.
  yolov8,      ///< [1, 4 + classes, cells]: a box in pixels, class scores. YOLO11 is the same.
  end_to_end,  ///< [1, rows, 6]: two corners in pixels, a score, a class. YOLOv10, YOLO26, and exports with NMS.
};

struct YoloLayout {
  YoloFamily family = YoloFamily::yolox;
  int classes = 0;
  int max_stride = 32;
  int rows = 0;  ///< End to end only. Such an output does not tell the number of classes.

  infer::Shape output_shape(media::Size input) const;
  bool operator==(const YoloLayout&) const = default;
};

/// The layout that gives `output` for an input of that size, if any does.
std::optional<YoloLayout> recognise_yolo(const infer::Shape& output, media::Size input);

/// Each prediction's best class, where that scores at least `min_score`. Overlaps are left in.
Result<std::vector<Proposal>> decode_yolo(const YoloLayout& layout, const infer::Tensor& output, media::Size input,
                                          float min_score);

}  // namespace watchword::vision
