#include "vision/detect/yolo.hpp"

#include <charconv>

#include "events/labels.hpp"
#include "infer/free_axes.hpp"
#include "infer/mapped_file.hpp"
#include "infer/session.hpp"
#include "vision/detect/picodet.hpp"
#include "vision/detect/yolo_output.hpp"

namespace watchword::vision {
namespace {

constexpr float yolo_max_overlap = 0.45F;
constexpr int yolo_usual_side = 640;
constexpr media::Size yolo_trial_size{192, 128};  // Not square, and a multiple of every stride.

InputFormat yolo_input_format(const YoloLayout& layout) {
  if (layout.family == YoloFamily::yolox) return {.blue_first = true, .multiple = layout.max_stride};
  return {.scale = {1.0F / 255, 1.0F / 255, 1.0F / 255}, .multiple = layout.max_stride};
}

class YoloDetector final : public NetworkDetector {
 public:
  YoloDetector(infer::Session session, DetectorTraits traits, YoloLayout layout, std::vector<std::string> labels)
      : NetworkDetector(traits, yolo_input_format(layout), std::move(labels)),
        session_(std::move(session)),
        layout_(layout) {}

 private:
  Result<std::vector<Proposal>> search(const infer::Tensor& picture, media::Size canvas, float min_score,
                                       std::stop_token stop) const override {
    return session_.run({&picture, 1}, stop)
        .and_then([&](const auto& outputs) { return decode_yolo(layout_, outputs.front(), canvas, min_score); })
        .transform([](auto proposals) { return suppress_overlaps(std::move(proposals), yolo_max_overlap); });
  }

  infer::Session session_;
  YoloLayout layout_;
};

/// Ultralytics records the size that a model was exported for as "[height, width]".
int yolo_exported_side(const infer::Session& session) {
  const std::string size = session.metadata("imgsz").value_or("");
  int side = yolo_usual_side;
  if (size.starts_with('[')) std::from_chars(size.data() + 1, size.data() + size.size(), side);
  return side;
}

Result<DetectorTraits> yolo_traits(const infer::Session& session) {
  if (session.inputs().size() != 1) return fail(Fault::invalid, "it has {} inputs, not one", session.inputs().size());
  const auto& [name, type, shape] = session.inputs().front();
  if (type != infer::ElementType::float32 && type != infer::ElementType::float16) {
    return fail(Fault::invalid, "its input is neither float32 nor float16");
  }
  if (shape.size() != 4 || shape[0] > 1 || (shape[1] != 3 && shape[1] != infer::any_length)) {
    return fail(Fault::invalid, "its input is {}, not [1, 3, height, width]", infer::shape_text(shape));
  }
  const auto side = [&](std::int64_t length) { return length > 0 ? length : yolo_exported_side(session); };
  const std::int64_t width = side(shape[3]);
  const std::int64_t height = side(shape[2]);
  if (std::min(width, height) < 32 || std::max(width, height) > NetworkDetector::max_side) {
    return fail(Fault::invalid, "its input is {}x{}, and a side must be from 32 to {}", width, height,
                NetworkDetector::max_side);
  }
  return DetectorTraits{{static_cast<int>(width), static_cast<int>(height)}, shape[2] < 0 && shape[3] < 0};
}

/// Runs the model on a blank picture, because an export need not declare its output's shape.
Result<YoloLayout> try_yolo(const infer::Session& session, media::Size size, std::stop_token stop) {
  const auto outputs = session.run(std::array{to_input_tensor({}, size, {.scale = {}})}, stop);
  if (!outputs) return std::unexpected(outputs.error());
  const infer::Tensor& output = outputs->front();
  if (output.type() != infer::ElementType::float32)
    return fail(Fault::invalid, "its output is neither float32 nor float16");
  const auto layout = recognise_yolo(output.shape(), size);
  if (!layout) return fail(Fault::invalid, "its output is {}", infer::shape_text(output.shape()));

  // YOLOX's shape with boxes in pixels could be one of several families, which want different inputs.
  const auto values = output.values();
  if (layout->family == YoloFamily::yolox && values[values.size() - 5 - layout->classes] > size.width / 2.0F) {
    return fail(Fault::invalid, "it has YOLOX's shape but decodes its own boxes, as --decode_in_inference does");
  }
  return *layout;
}

Result<std::vector<std::string>> yolo_labels(const infer::Session& session, const YoloLayout& layout) {
  if (const std::string task = session.metadata("task").value_or("detect"); task != "detect") {
    return fail(Fault::invalid, "it was made for the task \"{}\"", task);
  }
  std::vector<std::string> names = events::parse_class_names(session.metadata("names").value_or(""));
  const int classes = layout.classes;
  if (names.empty()) return events::default_labels(classes);
  if (std::ssize(names) != classes && layout.family != YoloFamily::end_to_end)
    return fail(Fault::invalid, "it names {} classes but scores {}", names.size(), classes);
  return names;
}

/// YOLOX is exported for one size, but nothing in it depends on that size unless the exporter wrote it in.
std::optional<infer::Session> yolox_for_any_size(const std::filesystem::path& file, const infer::Session& fixed,
                                                 const YoloLayout& layout, infer::Device device, int threads,
                                                 std::stop_token stop) {
  const infer::FreeAxes axes{{fixed.inputs().front().name, {2, 3}}, {fixed.outputs().front().name, {1}}};
  auto session =
      infer::MappedFile::open(file)
          .and_then([&](const infer::MappedFile& model) { return infer::with_free_axes(model.bytes(), axes); })
          .and_then([&](const std::string& model) { return infer::Session::parse(model, threads, device); });
  if (!session || try_yolo(*session, yolo_trial_size, stop) != layout) return std::nullopt;
  return std::move(*session);
}

}  // namespace

Result<std::shared_ptr<const Detector>> load_yolo(const std::filesystem::path& file, infer::Device device, int threads,
                                                  std::stop_token stop) {
  auto session = infer::Session::open(file, threads, device);
  if (!session) return std::unexpected(session.error());
  const auto refuse = [&](const Error& error) -> std::unexpected<Error> {
    if (error.fault == Fault::cancelled) return std::unexpected(error);
    return fail(Fault::invalid,
                "{} cannot be used as a detector: {}. Use a YOLOX, PicoDet or Ultralytics YOLO detection model",
                file.string(), error.message);
  };

  auto traits = yolo_traits(*session);
  if (!traits) return refuse(traits.error());
  if (is_picodet(*session, traits->native_size)) return make_picodet(std::move(*session), traits->native_size);
  auto layout = try_yolo(*session, traits->native_size, stop);
  if (!layout) return refuse(layout.error());
  auto labels = yolo_labels(*session, *layout);
  if (!labels) return refuse(labels.error());
  layout->classes = static_cast<int>(labels->size());

  if (layout->family == YoloFamily::end_to_end) {
    traits->any_size = false;  // A small input has fewer cells than the rows that it must fill.
  } else if (traits->any_size) {
    traits->any_size = try_yolo(*session, yolo_trial_size, stop) == *layout;
  } else if (layout->family == YoloFamily::yolox) {
    if (auto freed = yolox_for_any_size(file, *session, *layout, device, threads, stop)) {
      *session = std::move(*freed);
      traits->any_size = true;
    }
  }
  if (stop.stop_requested()) return fail(Fault::cancelled, "loading the model was cancelled");
  return std::make_shared<YoloDetector>(std::move(*session), *traits, *layout, std::move(*labels));
}

}  // namespace watchword::vision
