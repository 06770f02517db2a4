#pragma once

#include <filesystem>
#include <memory>
#include <stop_token>

#include "infer/device.hpp"
#include "vision/detect/detector.hpp"

namespace watchword::vision {

/// Loads a YOLOX, Ultralytics YOLO or PicoDet detector from an ONNX file. A trial run tells which it is.
Result<std::shared_ptr<const Detector>> load_yolo(const std::filesystem::path& file, infer::Device device, int threads,
                                                  std::stop_token stop);

}  // namespace watchword::vision
