#pragma once

#include <filesystem>
#include <memory>
#include <stop_token>

#include "infer/device.hpp"
#include "vision/detect/detector.hpp"

namespace watchword::vision {

/// Loads DETR ResNet-50 from its .safetensors file. Its classes are given as YOLO's 80, in YOLO's order.
Result<std::shared_ptr<const Detector>> load_detr(const std::filesystem::path& weights, infer::Device device,
                                                  int threads, std::stop_token stop);

}  // namespace watchword::vision
