#include <nlohmann/json.hpp>

#include "app/progress_bar.hpp"
#include "app/setup.hpp"
#include "base/format.hpp"
#include "base/log.hpp"
#include "base/number.hpp"
#include "base/text.hpp"
#include "camera/analysis/loop_detectors.hpp"
#include "events/describe.hpp"
#include "media/convert.hpp"
#include "media/video_reader.hpp"
#include "media/video_writer.hpp"
#include "vision/describe/draw.hpp"
#include "vision/offline.hpp"
#include "vision/privacy.hpp"

namespace watchword::app {
namespace {

Result<config::Camera> configured_camera(const Options& options, const config::Configuration& configuration) {
  const std::vector<config::Camera>& cameras = configuration.cameras();
  if (const config::Camera* named = configuration.find_camera(options.camera)) return *named;
  if (options.camera.empty() && cameras.size() == 1) return cameras.front();
  if (options.camera.empty() && cameras.empty()) {
    return config::Camera{.id = std::filesystem::path(options.inputs.front()).stem(),
                          .analysis = configuration.default_analysis()};
  }
  std::string names;
  for (const config::Camera& camera : cameras) names += (names.empty() ? "" : ", ") + camera.id;
  return fail(Fault::invalid, "--camera must name one of the configuration's cameras: {}",
              names.empty() ? "it has none" : names);
}

void apply_options(const Options& options, config::Analysis& analysis) {
  if (!options.model.empty()) analysis.region_model = analysis.sweep_model = options.model;
  if (!options.labels.empty()) analysis.vision.labels = options.labels;
}

Result<camera::LoopDetectors> load_detectors(const Options& options, const config::Analysis& analysis,
                                             infer::Device device) {
  std::map<std::string, std::shared_ptr<const vision::Detector>> detectors;
  for (const std::string& name : camera::models_needed(analysis)) {
    const auto loaded = load_with_progress(options, name, device);
    if (!loaded && name != vision::automatic_model) return std::unexpected(loaded.error());
    if (!loaded) log::warning("{} (going on with motion and tracks alone)", loaded.error().message);
    if (loaded) detectors[name] = loaded->detector;
  }
  auto chosen = camera::choose_detectors(analysis, [&](const std::string& name) { return detectors[name]; });
  for (const std::string& problem : camera::unknown_labels(analysis, chosen)) log::warning("{}", problem);
  return chosen;
}

/// Prints events as JSON lines, or tracks as MOT rows.
class Report {
 public:
  Report(std::string camera, bool mot) : camera_(std::move(camera)), mot_(mot) {}

  void add_frame(const vision::Analysis& analysis, MediaTime time, media::Size size) {
    ++frames_;
    add_events(analysis.events, time - events::max_delay);
    for (const auto& [id, label, score, box, confirmed, still] : analysis.tracks) {
      if (!mot_ || !confirmed) continue;
      print_line("{},{},{:.1f},{:.1f},{:.1f},{:.1f},{:.2f},-1,-1,-1", frames_, id, box.left * size.width,
                 box.top * size.height, box.width * size.width, box.height * size.height, score);
    }
  }

  /// Events are printed in the order of their times, so they wait until no earlier one can come.
  void add_events(const std::vector<events::Event>& events, MediaTime settled = MediaTime::max()) {
    if (mot_) return;
    for (const events::Event& event : events) waiting_.emplace(event.media_time, event);
    for (; prints_by(settled); waiting_.erase(waiting_.begin())) {
      events::Event& event = waiting_.begin()->second;
      event.camera = camera_;
      const double offset = rounded(to_seconds(std::exchange(event.media_time, {})), 3);
      nlohmann::json line = to_json(event, events::describe_event);
      line.erase("time");
      line.update({{"id", ++events_}, {"offset", offset}});
      print_line("{}", json_text(line));
    }
  }

  bool prints_by(MediaTime settled) const { return !waiting_.empty() && waiting_.begin()->first < settled; }

 private:
  std::string camera_;
  bool mot_;
  std::multimap<MediaTime, events::Event> waiting_;
  std::int64_t frames_ = 0;
  std::int64_t events_ = 0;
};

/// Writes the video again with its tracks drawn, at the size of its first frame. Without a file it does nothing.
class Drawing {
 public:
  explicit Drawing(std::filesystem::path file) : file_(std::move(file)) {}

  Result<> add(const media::Frame& frame, const config::Vision& settings, const vision::Analysis& analysis) {
    if (file_.empty()) return {};
    if (!writer_) {
      size_ = {(frame.size().width + 1) / 2 * 2, (frame.size().height + 1) / 2 * 2};
      auto created = media::VideoWriter::create(file_, size_);
      if (!created) return std::unexpected(created.error());
      writer_ = std::move(*created);
    }
    media::Image image = media::to_image(frame, frame.bounds(), size_);
    vision::draw_overlay(image, settings, analysis.tracks);
    return writer_->write(media::to_frame(image, frame.time));
  }

  Result<> finish() { return writer_ ? writer_->finish() : Result<>(); }

 private:
  std::filesystem::path file_;
  media::Size size_;
  std::optional<media::VideoWriter> writer_;
};

Result<> analyze_frames(const Options& options, media::VideoReader& video, const config::Camera& camera,
                        const camera::LoopDetectors& detectors) {
  const config::Vision& settings = camera.analysis.vision;
  vision::Analyzer analyzer(settings, detectors.traits());
  Report report(camera.id, options.format == "mot");
  Drawing drawing(options.draw);
  ProgressBar progress(std::filesystem::path(options.inputs.front()).filename());

  auto next = video.next();
  for (; next && *next; next = video.next()) {
    const media::Frame frame = vision::paint_out(**next, settings.privacy_masks);
    const auto analysis = vision::analyze_and_detect(analyzer, frame, detectors.region.get(), detectors.sweep.get());
    if (!analysis) return std::unexpected(analysis.error());
    if (report.prints_by(frame.time - events::max_delay) || options.format == "mot") progress.hide();
    report.add_frame(*analysis, frame.time, frame.size());
    if (auto drawn = drawing.add(frame, settings, *analysis); !drawn) return drawn;
    if (const auto duration = video.duration()) progress.show(to_seconds(frame.time) / to_seconds(*duration));
  }
  // What was read before any damage is still given in full.
  progress.hide();
  report.add_events(analyzer.finish());
  if (video.corrupt_packets() > 0) log::warning("{} frames were damaged", video.corrupt_packets());
  return drawing.finish().and_then([&] { return next.transform([](const auto&) {}); });
}

}  // namespace

Result<> analyze(const Options& options) {
  const auto configuration = read_asked_configuration(options);
  if (!configuration) return std::unexpected(configuration.error());
  if (auto usable = use_accelerators(configuration->server()); !usable) return usable;
  auto camera = configured_camera(options, *configuration);
  if (!camera) return std::unexpected(camera.error());
  apply_options(options, camera->analysis);

  auto video = media::VideoReader::open(options.inputs.front());
  if (!video) return std::unexpected(video.error());
  std::error_code absent;
  // The camera's clips carry its rotation as a tag, and must not be turned twice.
  if (!video->has_rotation_tag() || std::filesystem::equivalent(options.inputs.front(), camera->source.url, absent))
    video->rotate(camera->source.rotate);
  if (std::filesystem::equivalent(options.inputs.front(), options.draw, absent)) {
    return fail(Fault::invalid, "--draw would overwrite the video itself; give it another name");
  }
  return load_detectors(options, camera->analysis, configuration->server().detector_device)
      .and_then(
          [&](const camera::LoopDetectors& detectors) { return analyze_frames(options, *video, *camera, detectors); });
}

}  // namespace watchword::app
