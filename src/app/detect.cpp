#include <nlohmann/json.hpp>

#include "app/setup.hpp"
#include "base/format.hpp"
#include "base/json_object.hpp"
#include "base/number.hpp"
#include "media/video_reader.hpp"

namespace watchword::app {
namespace {

nlohmann::json describe_detection(const vision::Detection& detection, media::Size size) {
  const Box& box = detection.box;
  return {{"label", detection.label},
          {"class", detection.class_index},
          {"score", rounded(detection.score, 4)},
          {"box",
           {rounded(box.left * size.width, 1), rounded(box.top * size.height, 1), rounded(box.width * size.width, 1),
            rounded(box.height * size.height, 1)}}};
}

Result<> print_detections(const vision::Detector& detector, float min_score, const std::string& file) {
  const auto frame = media::read_image(file);
  if (!frame) return std::unexpected(frame.error());
  const vision::Region region = vision::whole_frame(*frame, detector.traits());
  const auto found = detector.detect(*frame, {&region, 1}, min_score, {});
  if (!found) return fail(found.error().fault, "{}: {}", file, found.error().message);

  auto detections = nlohmann::json::array();
  for (const vision::Detection& detection : *found) detections.push_back(describe_detection(detection, frame->size()));
  print_line("{}", json_text({{"file", file}, {"detections", detections}}));
  return {};
}

}  // namespace

Result<> detect(const Options& options) {
  const auto configuration = read_asked_configuration(options);
  if (!configuration) return std::unexpected(configuration.error());
  const infer::Device device = configuration->server().detector_device;
  if (auto usable = infer::check_device(device); !usable) return usable;

  const std::string name = options.model.empty() ? std::string(vision::automatic_model) : options.model;
  return load_with_progress(options, name, device).and_then([&](const vision::LoadedDetector& loaded) {
    return for_each_input(options, std::bind_front(print_detections, std::cref(*loaded.detector), options.min_score));
  });
}

}  // namespace watchword::app
