#include "vision/load_detector.hpp"

#include "vision/models/yolo.hpp"

namespace watchword::vision {

Result<LoadedDetector> load_detector(const infer::ModelStore& store, const std::string& name, int threads,
                                     const infer::ProgressCallback& progress, std::stop_token stop) {
  const std::string chosen = name == automatic_model ? "yolox-nano" : name;
  return store.fetch(chosen, progress, stop)
      .and_then([&](const std::filesystem::path& path) { return load_yolo(path, threads, stop); })
      .transform([&](std::shared_ptr<const Detector> detector) { return LoadedDetector{std::move(detector), chosen}; });
}

}  // namespace watchword::vision
