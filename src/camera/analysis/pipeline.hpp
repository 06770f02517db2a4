#pragma once

#include <mutex>
#include <optional>
#include <vector>

#include "camera/analysis/event_maker.hpp"
#include "camera/analysis/frame_rate.hpp"
#include "camera/analysis/idler.hpp"
#include "camera/analysis/preview.hpp"
#include "camera/services.hpp"
#include "sched/stage.hpp"

namespace watchword::camera {

struct StageStats {
  std::string name;
  sched::LedgerSnapshot ledger;
};

struct PipelineStats {
  double fps = 0;
  bool idle = false;
  std::uint64_t frames_read = 0;
  std::uint64_t frames_corrupt = 0;
  sched::LatencySummary frame_age;
  std::vector<StageStats> stages;
};

/// Takes one camera's packets to tracks and events, on the shared workers:
///
///     packets -> decode -> [newest frame] -> motion, tracker, rules -> events
///                                              ^-- [one pending] region loop, sweep loop
///
/// All work carries the generations that it was made under, and its result is dropped as stale once they have passed.
/// add() and end_stream() come from one thread at a time; the rest from any.
class Pipeline {
 public:
  Pipeline(std::string camera, const config::Analysis& settings, const Services& services);
  ~Pipeline();

  /// Never waits.
  void add(const media::Packet& packet);

  /// Ends the open tracks. The next packet belongs to a new stream.
  void end_stream();

  void configure(const config::Analysis& settings);

  /// Frames that arrive before `time` are shown, but not analysed. The scene is learnt afresh after them.
  void pause_until(MonoTime time);

  void wake(std::string_view reason) { idler_.wake(reason); }

  /// Takes no more work, and asks running work to stop.
  void cancel();

  Preview& preview() { return preview_; }
  PipelineStats stats() const;

  /// Of the frame that was analysed last.
  media::Size picture_size() const;

 private:
  struct Generations {
    std::uint64_t stream = 0;
    std::uint64_t settings = 0;

    bool operator==(const Generations&) const = default;
  };

  struct StreamFrame {
    media::Frame value;
    std::uint64_t stream;
    bool replayed = false;  ///< It waited while the camera idled.
  };

  struct Search {
    vision::DetectionTask task;
    std::shared_ptr<const vision::Detector> detector;
    Duration delay;
    Generations generations;
  };

  sched::Verdict decode(const Idler::Input& input);
  bool take_keyframe(const media::Frame& frame, std::uint64_t stream);
  bool wants_every_frame();
  void repeat_tracks(MediaTime time);
  sched::Verdict analyze(const StreamFrame& frame);
  Generations take_news();
  bool order_searches(vision::Analysis& analysis, MediaTime now, Generations generations);
  sched::Verdict search(const Search& search, const std::stop_token& stop);
  sched::Verdict run_search(const Search& search, const std::stop_token& stop);
  void report(std::string_view problem);

  const std::string camera_;
  const Services& services_;

  // Held briefly, by any thread.
  mutable std::mutex mutex_;
  Generations generations_;
  std::shared_ptr<const config::Analysis> settings_;
  std::vector<vision::DetectionResult> results_;  ///< At most two for each loop: only a frame makes new searches.
  PipelineStats counters_;
  media::Size picture_size_;
  FrameRate rate_;
  sched::Latency frame_age_;
  std::string last_problem_;
  std::vector<events::TrackView> last_tracks_;

  std::atomic<MonoTime> paused_until_;

  // The motion stage. Its lock is taken before the other.
  std::mutex analysis_mutex_;
  std::shared_ptr<const config::Analysis> applied_;
  LoopDetectors detectors_;
  vision::Analyzer analyzer_;
  EventMaker events_;
  MediaTime last_time_;
  StepThrottle sweep_throttle_{Step::sweeps, std::chrono::seconds(30)};
  StepThrottle preview_throttle_{Step::previews, std::chrono::seconds(1)};
  StepThrottle region_throttle_{Step::detection_rate, std::chrono::seconds(1)};
  StepThrottle lone_sweep_throttle_{Step::detection_rate, std::chrono::seconds(5)};

  // They feed each other, so the destructor stops them all before any goes.
  Preview preview_;
  sched::Stage<Search> regions_;
  sched::Stage<Search> sweeps_;
  sched::Stage<StreamFrame> frames_;
  Idler idler_;
};

}  // namespace watchword::camera
