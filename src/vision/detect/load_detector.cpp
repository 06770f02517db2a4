#include "vision/detect/load_detector.hpp"

#include "base/format.hpp"
#include "vision/detect/detr.hpp"
#include "vision/detect/yolo.hpp"

namespace watchword::vision {
namespace {

constexpr const char* first_choice_model = "yolox-nano";
constexpr const char* second_choice_model = "detr-resnet-50";

Result<std::shared_ptr<const Detector>> load_model_file(const std::filesystem::path& path, infer::Device device,
                                                        int threads, std::stop_token stop) {
  std::error_code ignored;
  if (std::filesystem::is_directory(path, ignored)) return load_detr(path / "model.safetensors", device, threads, stop);
  return path.extension() == ".safetensors" ? load_detr(path, device, threads, stop)
                                            : load_yolo(path, device, threads, stop);
}

}  // namespace

Result<LoadedDetector> load_detector(const infer::ModelStore& store, const std::string& name, infer::Device device,
                                     int threads, const infer::ProgressCallback& progress, std::stop_token stop) {
  const auto load = [&](const std::string& model) {
    return store.fetch(model, progress, stop)
        .and_then([&](const std::filesystem::path& path) { return load_model_file(path, device, threads, stop); })
        .transform(
            [&](std::shared_ptr<const Detector> detector) { return LoadedDetector{std::move(detector), model}; });
  };
  if (name != automatic_model) return load(name);

  auto first = load(first_choice_model);
  if (first || first.error().fault == Fault::cancelled) return first;
  auto second = load(second_choice_model);
  if (second) {
    second->note = formatted("using {}, which is much slower, because {}", second_choice_model, first.error().message);
  } else if (second.error().fault != Fault::cancelled) {
    return fail(Fault::unavailable,
                "there is no detector; either of these will do. First choice: {}. Second choice: {}",
                first.error().message, second.error().message);
  }
  return second;
}

}  // namespace watchword::vision
