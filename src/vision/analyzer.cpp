#include "vision/analyzer.hpp"

#include <algorithm>
#include <ranges>

#include "events/labels.hpp"
#include "vision/brightener.hpp"
#include "vision/describe/explain.hpp"
#include "vision/detect/planner.hpp"
#include "vision/motion/motion.hpp"
#include "vision/rules/rules.hpp"
#include "vision/steady.hpp"
#include "vision/track/tracker.hpp"

namespace watchword::vision {
namespace {

using namespace std::chrono_literals;

constexpr Duration motion_start_delay = 150ms;
constexpr Duration motion_end_delay = 3s;
constexpr Duration search_shown_for = 2s;
constexpr Duration sparse_frame_gap = 400ms;
constexpr int idle_sweep_slowdown = 10;
constexpr int fruitless_sweep_slowdown = 4;

/// Leaves out the models that the settings have no use for.
LoopModels models_in_use(const config::Vision& settings, LoopModels models) {
  const bool needs_labels =
      std::ranges::any_of(settings.labels, [](const auto& label) { return label != events::unknown_label; });
  if (!needs_labels || !settings.region.enabled) models.region.reset();
  if (!needs_labels || !settings.sweep.enabled) models.sweep.reset();
  return models;
}

/// Timestamps jitter, and a frame that comes a little early should not put a run off by a whole frame.
bool is_due(std::optional<MediaTime> last, Duration interval, MediaTime now) {
  return !last || now - *last >= interval - interval / 20;
}

}  // namespace

struct Analyzer::State {
  config::Vision settings;
  LoopModels models;
  MotionDetector motion{settings.motion};
  Tracker tracker{settings, false};
  Rules rules;
  Brightener brightener;

  std::optional<MediaTime> now;
  Duration frame_gap{};
  media::Size size;
  std::vector<events::Event> raised_since;  // Since the last frame.
  std::optional<MediaTime> last_region;
  std::optional<MediaTime> last_sweep;
  int sweep_slowdown = 1;  // It grows while sweeps add nothing to what the region loop knows.
  bool was_settling = false;
  std::optional<MediaTime> stirring_since;
  std::optional<MediaTime> last_motion;  // Set between motion.start and motion.end.

  Motion newest_motion;
  std::map<Loop, std::pair<MediaTime, DetectionResult>> newest_results;  // Each with the time when it came.

  bool has_model() const { return models.region || models.sweep; }

  void follow_motion(const Motion& found, std::vector<events::Event>& events) {
    if (found.scene_changed) events.push_back({.type = events::Type::scene_change, .media_time = *now});
    const bool stirring = found.stirring && (last_motion || !found.settling);
    stirring_since = stirring ? stirring_since.value_or(*now) : std::optional<MediaTime>();
    if (stirring && *now - *stirring_since >= motion_start_delay) {
      if (!last_motion) {
        events.push_back({.type = events::Type::motion_start, .media_time = *now});
        sweep_slowdown = 1;
      }
      last_motion = now;
    } else if (last_motion && *now - *last_motion >= motion_end_delay) {
      events.push_back({.type = events::Type::motion_end, .media_time = *now});
      last_motion.reset();
    }
  }

  bool wants_sweep() const {
    if (!models.region && last_sweep) {
      // Only the sweep names things now, and a newer frame would take the place of one that still waits for the model.
      if (tracker.awaits_label_from(*last_sweep)) return false;
      if (tracker.has_newcomer_since(*last_sweep)) return true;
    }
    return is_due(last_sweep, settings.sweep.interval * (last_motion ? sweep_slowdown : idle_sweep_slowdown), *now);
  }

  void plan(const media::Frame& frame, const Motion& found, Analysis& analysis) {
    if (tracker.sees_creeping()) sweep_slowdown = 1;
    // A light that comes on shows those who stand there, and no motion leads to them.
    if (std::exchange(was_settling, found.settling) != found.settling) last_sweep.reset();
    if (models.sweep && wants_sweep()) {
      analysis.sweep_task = {Loop::sweep, frame, plan_sweep(frame.size(), settings.sweep, *models.sweep),
                             settings.sweep.min_score, found.foreground};
      last_sweep = now;
    }
    if (models.region && is_due(last_region, settings.region.interval, *now)) {
      auto regions = plan_regions(tracker.targets(), frame.size(), settings.region, *models.region,
                                  std::bind_front(&Tracker::follows, &tracker));
      if (regions.empty()) return;
      // Between frames that are far apart, things may have gone anywhere.
      if (frame_gap > sparse_frame_gap)
        regions = plan_sweep(frame.size(), {.size = settings.region.size}, *models.region);
      analysis.region_task = {Loop::region, frame, std::move(regions), settings.region.min_score, found.foreground};
      last_region = now;
    }
  }
};

Analyzer::Analyzer(const config::Vision& settings, const LoopModels& models, NextTrackNumber next_number)
    : state_(std::make_unique<State>()) {
  state_->tracker = Tracker(settings, false, std::move(next_number));
  configure(settings, models);
}

Analyzer::~Analyzer() = default;

void Analyzer::configure(const config::Vision& settings, const LoopModels& models) {
  State& state = *state_;
  // Against the old background, a new mask would show as motion in the shape of what it hides.
  if (settings.privacy_masks != state.settings.privacy_masks) {
    state.motion = MotionDetector(settings.motion);
    state.newest_motion = {};
  }
  state.settings = settings;
  state.sweep_slowdown = 1;
  state.models = models_in_use(settings, models);
  state.motion.configure(settings.motion);
  state.tracker.configure(settings, state.has_model());
}

Analysis Analyzer::analyze(const media::Frame& frame) {
  State& state = *state_;
  state.frame_gap = frame.time - state.now.value_or(frame.time);
  state.now = frame.time;
  state.size = frame.size();
  state.newest_motion = state.motion.detect(frame);
  // Tracks, zones and lines belong to the scene, which stays put while the camera shakes.
  const auto [still, motion] = steady(frame, state.newest_motion);
  const media::Frame bright = state.has_model() ? state.brightener.apply(still) : still;
  state.tracker.advance(bright, motion);

  Analysis analysis{.events = std::exchange(state.raised_since, {})};
  state.follow_motion(motion, analysis.events);
  analysis.motion = state.last_motion.has_value();
  std::ranges::move(state.rules.update(state.settings, state.tracker.report(), frame.time, frame.size()),
                    std::back_inserter(analysis.events));
  analysis.tracks = tracks();
  state.plan(bright, motion, analysis);
  return analysis;
}

void Analyzer::accept(const DetectionResult& result) {
  State& state = *state_;
  if (!state.now || result.time > *state.now) return;
  const std::int64_t started = state.tracker.started();
  state.tracker.accept(result);
  // By the next frame, which may be a second away, the boxes would be guesses again.
  std::ranges::move(state.rules.update(state.settings, state.tracker.report(), *state.now, state.size),
                    std::back_inserter(state.raised_since));
  if (result.loop == Loop::sweep) {
    // Tiles are asked for to find what the region loop cannot.
    const bool fruitless = state.models.region && state.settings.sweep.tiles == 1 && state.tracker.started() == started;
    state.sweep_slowdown = fruitless ? std::min(2 * state.sweep_slowdown, fruitless_sweep_slowdown) : 1;
  }
  state.newest_results[result.loop] = {*state.now, {result.loop, result.time, result.searched, result.detections}};
}

bool Analyzer::is_calm() const {
  const State& state = *state_;
  return state.now && !state.last_motion && !state.stirring_since && !state.newest_motion.settling &&
         state.raised_since.empty() && state.tracker.is_settled() && !state.rules.awaits_dwell(*state.now);
}

Insight Analyzer::insight() const {
  const State& state = *state_;
  if (!state.now) return {};
  Insight insight{.foreground = state.newest_motion.foreground, .blobs = state.newest_motion.blobs};
  for (const auto& [came, result] : state.newest_results | std::views::values) {
    if (*state.now - came <= search_shown_for) insight.searches.push_back(weigh_search(result, state.settings));
  }
  for (const TrackReport& track : state.tracker.report()) {
    if (!track.visible) continue;
    insight.tracks.push_back({track.view, track.standing,
                              explain_standing(track.view, track.standing, insight.searches, state.has_model())});
    state.rules.annotate(insight.tracks.back(), *state.now);
  }
  return insight;
}

std::vector<events::TrackView> Analyzer::tracks() const {
  std::vector<events::TrackView> views;
  for (TrackReport& track : state_->tracker.report()) {
    if (state_->newest_motion.shake != Point())
      track.view.box = intersection(moved_by(track.view.box, state_->newest_motion.shake), whole_picture);
    if (track.visible && track.view.box.area() > 0) views.push_back(std::move(track.view));
  }
  return views;
}

std::vector<events::Event> Analyzer::finish() {
  State& state = *state_;
  if (!state.now) return {};
  std::vector<events::Event> events = std::exchange(state.raised_since, {});
  std::ranges::move(state.rules.update(state.settings, {}, *state.now, {}), std::back_inserter(events));
  if (state.last_motion) events.push_back({.type = events::Type::motion_end, .media_time = *state.now});
  state.tracker.clear();
  state.newest_results.clear();
  state.brightener = {};
  state.motion = MotionDetector(state.settings.motion);
  state.now = state.last_region = state.last_sweep = state.stirring_since = state.last_motion = std::nullopt;
  return events;
}

}  // namespace watchword::vision
