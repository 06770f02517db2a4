#include "camera/analysis/pipeline.hpp"

#include "base/log.hpp"
#include "base/wait.hpp"
#include "vision/privacy.hpp"

namespace watchword::camera {
namespace {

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
      packets_(
          services.frames, [this](auto& packet, std::stop_token) { return decode(packet); },
          std::bind_front(&Pipeline::report, this)) {}

Pipeline::~Pipeline() { cancel(); }

void Pipeline::add(const media::Packet& packet) {
  std::unique_lock lock(mutex_);
  ++counters_.frames_read;
  rate_.add(packet.decode_time);
  const std::uint64_t stream = generations_.stream;
  const bool idles_on_keyframes = settings_->idles_on_keyframes;
  lock.unlock();
  Pressure& pressure = services_.pressure;
  // The frames after a keyframe need all those before them, so resting ends only at a keyframe.
  resting_ = !packet.keyframe && (resting_ || (quiet_ && (idles_on_keyframes || pressure.step >= Step::quiet_cameras)));
  if (resting_) return packets_.refuse();
  ++pressure.frames;
  pressure.frames_lost += packets_.offer({packet, stream}, packet.bytes,
                                         [&](const sched::Backlog& backlog) { return admit(packet, backlog); });
}

Admission Pipeline::admit(const media::Packet& packet, const sched::Backlog& backlog) {
  const bool full = backlog.count > 0 && backlog.bytes + packet.bytes > max_backlog_bytes;
  const bool behind = full || backlog.age > max_backlog_age;
  skipping_ = !packet.keyframe && (skipping_ || behind);
  if (skipping_) return Admission::refuse;
  return behind ? Admission::evict : Admission::append;
}

void Pipeline::end_stream() {
  const std::scoped_lock analysis_lock(analysis_mutex_);
  {
    const std::scoped_lock lock(mutex_);
    ++generations_.stream;
    results_.clear();
    rate_ = {};
  }
  packets_.clear();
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
  regions_.clear();
  sweeps_.clear();
}

void Pipeline::cancel() {
  packets_.cancel();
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
  stats.stages = {{"decode", packets_.ledger()},
                  {"motion", frames_.ledger()},
                  {"detect.region", regions_.ledger()},
                  {"detect.sweep", sweeps_.ledger()},
                  {"jpeg", preview_.ledger()}};
  return stats;
}

media::Size Pipeline::picture_size() const {
  const std::scoped_lock lock(mutex_);
  return picture_size_;
}

Verdict Pipeline::decode(const OfStream<media::Packet>& packet) {
  if (std::exchange(decoder_stream_, packet.stream) != packet.stream || !decoder_) decoder_.emplace();
  auto decoded = decoder_->decode(packet.value);
  if (!decoded) report(decoded.error().message);
  {
    const std::scoped_lock lock(mutex_);
    if (!decoded || decoded->corrupt) ++counters_.frames_corrupt;
    if (!decoded || (decoded->corrupt && decoded->frames.empty())) return Verdict::failed;
    if (packet.stream != generations_.stream) return Verdict::stale;
  }
  for (media::Frame& frame : decoded->frames) {
    if (frames_.put({std::move(frame), packet.stream})) ++services_.pressure.frames_lost;
  }
  return Verdict::completed;
}

/// Hands the analyzer the results that have come in, and then any new settings or models.
Pipeline::Generations Pipeline::catch_up() {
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
  }
  return generations;
}

Verdict Pipeline::analyze(const OfStream<media::Frame>& frame) {
  const std::scoped_lock analysis_lock(analysis_mutex_);
  const Generations generations = catch_up();
  if (frame.stream != generations.stream) return Verdict::stale;

  media::Frame picture = vision::paint_out(frame.value, applied_->vision.privacy_masks);
  picture.time = last_time_ = std::max(picture.time, last_time_ + Duration(1));
  const bool paused = picture.arrival < paused_until_.load();
  vision::Analysis analysis = paused ? vision::Analysis{.events = analyzer_.finish()} : analyzer_.analyze(picture);
  {
    const std::scoped_lock lock(mutex_);
    frame_age_.add(mono_now() - picture.arrival);
    picture_size_ = picture.size();
  }

  // A car that has always stood there has a track too, but not a confirmed one.
  const bool following = std::ranges::any_of(analysis.tracks, &events::TrackView::confirmed);
  if (paused || analysis.motion || following || !stirred_) stirred_ = picture.time;
  quiet_ = picture.time - *stirred_ > quiet_after;
  order_searches(analysis, picture.time, generations);
  for (const events::Event& event : analysis.events) {
    services_.outputs.event(events_.complete(event, &picture, analysis.tracks));
  }
  auto portrait = events_.follow(picture, analysis.tracks);
  Observation observation{picture.time, analysis.motion, std::move(analysis.tracks), std::move(portrait)};
  if (services_.outputs.is_tuned(camera_)) {
    observation.insight =
        std::make_shared<vision::Insight>(paused ? vision::Insight{.paused = true} : analyzer_.insight());
  }
  services_.outputs.observation(camera_, observation);
  preview_.show(picture, preview_throttle_.allows(services_.pressure.step, picture.time));
  return Verdict::completed;
}

void Pipeline::order_searches(vision::Analysis& analysis, MediaTime now, Generations generations) {
  Pressure& pressure = services_.pressure;
  if (analysis.region_task && !region_throttle_.allows(pressure.step, now)) {
    regions_.refuse();
  } else if (analysis.region_task) {
    ++pressure.searches;
    if (regions_.put({std::move(*analysis.region_task), detectors_.region, {}, generations})) ++pressure.searches_lost;
  }
  // With no region loop, sweeps give the only labels.
  StepThrottle& throttle =
      detectors_.region && applied_->vision.region.enabled ? sweep_throttle_ : lone_sweep_throttle_;
  if (analysis.sweep_task && !throttle.allows(pressure.step, now)) {
    sweeps_.refuse();
  } else if (analysis.sweep_task) {
    sweeps_.put({std::move(*analysis.sweep_task), detectors_.sweep, applied_->sweep_delay, generations});
  }
}

Verdict Pipeline::search(const Search& search, const std::stop_token& stop) {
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
