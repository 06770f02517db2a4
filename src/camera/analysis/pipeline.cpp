#include "camera/analysis/pipeline.hpp"

#include "base/log.hpp"
#include "base/wait.hpp"
#include "vision/privacy.hpp"

namespace watchword::camera {
namespace {

constexpr std::size_t max_replayed_frames = 3;

/// Zones and lines are drawn on the home view, and mean nothing on another.
config::Vision vision_in_force(const config::Analysis& settings) {
  config::Vision vision = settings.vision;
  if (settings.away_from_home) {
    vision.zones.clear();
    vision.lines.clear();
  }
  return vision;
}

}  // namespace

using sched::Admission;
using sched::Verdict;

Pipeline::Pipeline(std::string camera, const config::Analysis& settings, const Services& services)
    : camera_(std::move(camera)),
      services_(services),
      settings_(std::make_shared<config::Analysis>(settings)),
      applied_(settings_),
      analyzer_(vision_in_force(settings), {}, services.outputs.next_track_number),
      events_(camera_),
      preview_(services.frames),
      regions_(services.regions, std::bind_front(&Pipeline::search, this), std::bind_front(&Pipeline::report, this)),
      sweeps_(services.sweeps, std::bind_front(&Pipeline::search, this), std::bind_front(&Pipeline::report, this)),
      frames_(
          services.frames, [this](auto& frame, std::stop_token) { return analyze(frame); },
          std::bind_front(&Pipeline::report, this)),
      idler_(camera_, services.frames, services.samples,
             {.decode = std::bind_front(&Pipeline::decode, this),
              .keyframe = std::bind_front(&Pipeline::take_keyframe, this),
              .still = std::bind_front(&Pipeline::repeat_tracks, this),
              .wants_every_frame = std::bind_front(&Pipeline::wants_every_frame, this),
              .problem = std::bind_front(&Pipeline::report, this)}) {}

Pipeline::~Pipeline() {
  cancel();
  frames_.close();
  regions_.close();
  sweeps_.close();
}

void Pipeline::add(const media::Packet& packet) {
  std::unique_lock lock(mutex_);
  ++counters_.frames_read;
  rate_.add(packet.decode_time);
  const std::uint64_t stream = generations_.stream;
  const auto settings = settings_;
  lock.unlock();
  Pressure& pressure = services_.pressure;
  const bool may_idle = (settings->idles_on_keyframes || pressure.step >= Step::quiet_cameras) &&
                        !(packet.keyframe && wants_every_frame());
  pressure.frames_lost += idler_.add(packet, stream, may_idle ? &settings->vision : nullptr);
  // Idle cameras would make the losses of the others look small.
  if (!idler_.is_idle()) ++pressure.frames;
}

bool Pipeline::wants_every_frame() { return preview_.is_followed() || services_.outputs.is_tuned(camera_); }

void Pipeline::pause_until(MonoTime time) {
  paused_until_ = time;
  idler_.wake("it is being steered");
}

void Pipeline::end_stream() {
  const std::scoped_lock analysis_lock(analysis_mutex_);
  {
    const std::scoped_lock lock(mutex_);
    ++generations_.stream;
    results_.clear();
    rate_ = {};
    last_tracks_.clear();
  }
  idler_.end_stream();
  frames_.clear();
  regions_.clear();
  sweeps_.clear();
  preview_.clear();
  for (const events::Event& event : analyzer_.finish()) services_.outputs.event(events_.complete(event, nullptr, {}));
}

void Pipeline::configure(const config::Analysis& settings) {
  {
    const std::scoped_lock lock(mutex_);
    if (settings == *settings_) return;
    settings_ = std::make_shared<config::Analysis>(settings);
    ++generations_.settings;
  }
  idler_.wake("its settings have changed");
  regions_.clear();
  sweeps_.clear();
}

void Pipeline::cancel() {
  idler_.cancel();
  frames_.cancel();
  regions_.cancel();
  sweeps_.cancel();
}

PipelineStats Pipeline::stats() const {
  std::unique_lock lock(mutex_);
  PipelineStats stats = counters_;
  stats.fps = rate_.per_second();
  const sched::Latency frame_age = frame_age_;
  lock.unlock();
  stats.frame_age = frame_age.summary();
  stats.idle = idler_.is_idle();
  stats.stages = {{"decode", idler_.decode_ledger()}, {"sample", idler_.sample_ledger()},
                  {"motion", frames_.ledger()},       {"detect.region", regions_.ledger()},
                  {"detect.sweep", sweeps_.ledger()}, {"jpeg", preview_.ledger()}};
  return stats;
}

media::Size Pipeline::picture_size() const {
  const std::scoped_lock lock(mutex_);
  return picture_size_;
}

Verdict Pipeline::decode(const Idler::Input& input) {
  auto decoded = input.decoder->decode(input.packet);
  if (!decoded) report(decoded.error().message);
  {
    const std::scoped_lock lock(mutex_);
    if (!decoded || decoded->corrupt) ++counters_.frames_corrupt;
    if (!decoded || (decoded->corrupt && decoded->frames.empty())) return Verdict::failed;
    if (input.stream != generations_.stream) return Verdict::stale;
  }
  const bool replayed = idler_.is_catching_up();
  if (replayed && !decoded->frames.empty()) idler_.pause();
  const auto admit = [&](const sched::Backlog& backlog) {
    return replayed && backlog.count < max_replayed_frames ? Admission::append : Admission::replace;
  };
  for (media::Frame& frame : decoded->frames)
    services_.pressure.frames_lost += frames_.offer({std::move(frame), input.stream, replayed}, 0, admit);
  return Verdict::completed;
}

bool Pipeline::take_keyframe(const media::Frame& frame, std::uint64_t stream) {
  if (frame.size() != picture_size()) return false;
  frames_.put({frame, stream});
  return true;
}

/// Viewers draw a box only near the time of an observation.
void Pipeline::repeat_tracks(MediaTime time) {
  std::unique_lock lock(mutex_);
  const Observation observation{.time = time, .tracks = last_tracks_};
  lock.unlock();
  if (!observation.tracks.empty()) services_.outputs.observation(camera_, observation);
}

/// Hands the analyzer the results that have come in, and then any new settings or models.
Pipeline::Generations Pipeline::take_news() {
  std::unique_lock lock(mutex_);
  const auto settings = settings_;
  LoopDetectors detectors = choose_detectors(*settings, services_.find_detector, detectors_);
  if (detectors != detectors_) ++generations_.settings;
  const Generations generations = generations_;
  const auto results = std::exchange(results_, {});
  lock.unlock();

  for (const vision::DetectionResult& result : results) analyzer_.accept(result);
  if (settings != applied_ || detectors != detectors_) {
    applied_ = settings;
    detectors_ = std::move(detectors);
    analyzer_.configure(vision_in_force(*applied_), detectors_.traits());
    idler_.wake("its settings or its model have changed");
  }
  return generations;
}

Verdict Pipeline::analyze(const StreamFrame& frame) {
  const std::scoped_lock analysis_lock(analysis_mutex_);
  const Generations generations = take_news();
  // A replay begins at a keyframe that may have been analysed.
  if (frame.stream != generations.stream || (frame.replayed && frame.value.time <= last_time_)) {
    idler_.resume();
    return Verdict::stale;
  }

  media::Frame picture = vision::paint_out(frame.value, applied_->vision.privacy_masks);
  picture.time = last_time_ = std::max(picture.time, last_time_ + Duration(1));
  const bool paused = picture.arrival < paused_until_.load();
  vision::Analysis analysis = paused ? vision::Analysis{.events = analyzer_.finish()} : analyzer_.analyze(picture);
  {
    const std::scoped_lock lock(mutex_);
    frame_age_.add(mono_now() - picture.arrival);
    picture_size_ = picture.size();
  }

  idler_.judge(picture.time, analyzer_.is_calm());
  if (!order_searches(analysis, picture.time, generations) && frame.replayed) idler_.resume();
  for (const events::Event& event : analysis.events) {
    services_.outputs.event(events_.complete(event, &picture, analysis.tracks));
  }
  auto portrait = events_.follow(picture, analysis.tracks);
  {
    const std::scoped_lock lock(mutex_);
    last_tracks_ = analysis.tracks;
  }
  Observation observation{picture.time, analysis.motion, std::move(analysis.tracks), std::move(portrait)};
  if (services_.outputs.is_tuned(camera_)) {
    observation.insight =
        std::make_shared<vision::Insight>(paused ? vision::Insight{.paused = true} : analyzer_.insight());
  }
  services_.outputs.observation(camera_, observation);
  preview_.show(picture, preview_throttle_.allows(services_.pressure.step, picture.time));
  return Verdict::completed;
}

/// True if regions are to be searched.
bool Pipeline::order_searches(vision::Analysis& analysis, MediaTime now, Generations generations) {
  Pressure& pressure = services_.pressure;
  const bool searches_regions = analysis.region_task && region_throttle_.allows(pressure.step, now);
  if (searches_regions) {
    ++pressure.searches;
    if (regions_.put({std::move(*analysis.region_task), detectors_.region, {}, generations})) ++pressure.searches_lost;
  } else if (analysis.region_task) {
    regions_.refuse();
  }
  // With no region loop, sweeps give the only labels.
  StepThrottle& throttle =
      detectors_.region && applied_->vision.region.enabled ? sweep_throttle_ : lone_sweep_throttle_;
  if (analysis.sweep_task && !(throttle.allows(pressure.step, now) && idler_.take_sweep(now))) {
    sweeps_.refuse();
  } else if (analysis.sweep_task) {
    sweeps_.put({std::move(*analysis.sweep_task), detectors_.sweep, applied_->sweep_delay, generations});
  }
  return searches_regions;
}

Verdict Pipeline::search(const Search& search, const std::stop_token& stop) {
  const Verdict verdict = run_search(search, stop);
  if (idler_.is_idle()) {
    // The next frame is seconds away, and what the model has found cannot wait for it.
    const std::scoped_lock analysis_lock(analysis_mutex_);
    take_news();
    if (!analyzer_.is_calm()) idler_.wake("the model has found something");
  } else if (search.task.loop == vision::Loop::region) {
    idler_.resume();
  }
  return verdict;
}

Verdict Pipeline::run_search(const Search& search, const std::stop_token& stop) {
  auto result = vision::run_detection(*search.detector, search.task, stop);
  if (!sleep_until(mono_now() + search.delay, stop)) return Verdict::cancelled;
  if (!result) {
    report(result.error().message);
    return Verdict::failed;
  }
  const std::scoped_lock lock(mutex_);
  if (search.generations != generations_) return Verdict::stale;
  results_.push_back(std::move(*result));
  return Verdict::completed;
}

/// A problem that comes back with every frame is logged once.
void Pipeline::report(std::string_view problem) {
  std::unique_lock lock(mutex_);
  if (std::exchange(last_problem_, problem) == problem) return;
  lock.unlock();
  log::error("camera \"{}\": {}", camera_, problem);
}

}  // namespace watchword::camera
