#include "vision/detect/load_detector.hpp"

#include "base/format.hpp"
#include "vision/detect/detr.hpp"
#include "vision/detect/yolo.hpp"

namespace watchword::vision {
namespace {

const std::string& automatic_choice(infer::Automatic choice) {
  return std::ranges::find(infer::registry(), choice, &infer::Model::automatic)->name;
}

/// `known` is null for a user's own model, whose family is told by its file.
Result<std::shared_ptr<const Detector>> load_model_file(const infer::Model* known, std::filesystem::path path,
                                                        infer::Device device, int threads, std::stop_token stop) {
  if (std::error_code ignored; std::filesystem::is_directory(path, ignored)) {
    path /= known != nullptr ? known->files.back().name : "model.safetensors";
  }
  const infer::Family by_file = path.extension() == ".safetensors" ? infer::Family::detr : infer::Family::yolo;
  switch (known != nullptr ? known->family : by_file) {
    case infer::Family::yolo:
      return load_yolo(path, device, threads, stop);
    case infer::Family::detr:
      return load_detr(path, device, threads, stop);
    case infer::Family::whisper:
    case infer::Family::campplus:
      break;
  }
  return fail(Fault::invalid, "{} is not a detector", path.string());
}

}  // namespace

Result<LoadedDetector> load_detector(const infer::ModelStore& store, const std::string& name, infer::Device device,
                                     int threads, const infer::ProgressCallback& progress, std::stop_token stop) {
  const auto load = [&](const std::string& model) {
    return store.fetch(model, progress, stop)
        .and_then([&](const std::filesystem::path& path) {
          return load_model_file(infer::find_model(model), path, device, threads, stop);
        })
        .transform(
            [&](std::shared_ptr<const Detector> detector) { return LoadedDetector{std::move(detector), model}; });
  };
  if (name != automatic_model) return load(name);

  auto first = load(automatic_choice(infer::Automatic::first_choice));
  if (first || first.error().fault == Fault::cancelled) return first;
  auto second = load(automatic_choice(infer::Automatic::second_choice));
  if (second) {
    second->note = formatted("using {}, which is much slower, because {}", second->name, first.error().message);
  } else if (second.error().fault != Fault::cancelled) {
    return fail(Fault::unavailable,
                "there is no detector; either of these will do. First choice: {}. Second choice: {}",
                first.error().message, second.error().message);
  }
  return second;
}

}  // namespace watchword::vision
