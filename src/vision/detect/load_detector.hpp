#pragma once

#include <memory>
#include <stop_token>
#include <string>

#include "infer/device.hpp"
#include "infer/model_store.hpp"
#include "vision/detect/detector.hpp"

namespace watchword::vision {

/// The name that stands for the best detector that can be had: the registry's first choice, or else its second.
inline constexpr std::string_view automatic_model = "auto";

struct LoadedDetector {
  std::shared_ptr<const Detector> detector;
  std::string name;  ///< What "auto" came to; otherwise the name asked for.
  std::string note;  ///< Why the first choice was passed over, and how to get it.
};

/// Fetches and loads a detector. `threads` is for one inference; the server uses 1, the calling thread.
Result<LoadedDetector> load_detector(const infer::ModelStore& store, const std::string& name,
                                     infer::Device device = infer::Device::cpu, int threads = 1,
                                     const infer::ProgressCallback& progress = {}, std::stop_token stop = {});

}  // namespace watchword::vision
