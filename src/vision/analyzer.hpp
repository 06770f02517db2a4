#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "config/settings/vision.hpp"
#include "events/event.hpp"
#include "media/frame.hpp"
#include "vision/describe/insight.hpp"
#include "vision/detect/detection_task.hpp"
#include "vision/track/tracker.hpp"

namespace watchword::vision {

/// The models that stand ready for each loop. A loop without one gets no tasks.
struct LoopModels {
  std::optional<DetectorTraits> region;
  std::optional<DetectorTraits> sweep;
};

/// What one frame showed, and what should be searched next.
struct Analysis {
  bool motion = false;
  std::vector<events::TrackView> tracks;
  std::vector<events::Event> events;  ///< With no camera and no time of day.
  std::optional<DetectionTask> region_task;
  std::optional<DetectionTask> sweep_task;
};

/// Turns one camera's frames into tracks and events. It has no threads, clock or I/O, so equal calls give equal
/// results. One caller at a time. Frames may be skipped and may change size; their times must rise.
class Analyzer {
 public:
  /// Without `next_number`, tracks are numbered from 1.
  Analyzer(const config::Vision& settings, const LoopModels& models, NextTrackNumber next_number = {});
  ~Analyzer();

  /// Takes effect from the next frame. Tracks live on, unless their label is no longer wanted.
  void configure(const config::Vision& settings, const LoopModels& models);

  Analysis analyze(const media::Frame& frame);

  /// Matches a result against where the tracks were at its frame's time, then carries it forward.
  void accept(const DetectionResult& result);

  /// The tracks in the last frame, with what was accepted since. The events that follow come with the next frame.
  std::vector<events::TrackView> tracks() const;

  /// Whether nothing moves and no event is near, so that nothing is lost by frames that are seconds apart.
  bool is_calm() const;

  /// Of the last frame.
  Insight insight() const;

  /// Ends all that is open, as when the stream stops, and forgets the scene. Track numbers are not used again.
  std::vector<events::Event> finish();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace watchword::vision
