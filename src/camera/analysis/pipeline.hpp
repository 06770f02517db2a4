#pragma once

#include <mutex>
#include <optional>
#include <vector>

#include "camera/analysis/event_maker.hpp"
#include "camera/analysis/frame_rate.hpp"
#include "camera/analysis/preview.hpp"
#include "camera/services.hpp"
#include "media/decoder.hpp"
#include "sched/stage.hpp"

namespace watchword::camera {

struct StageStats {
  std::string name;
  sched::LedgerSnapshot ledger;
};

struct PipelineStats {
  double fps = 0;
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
  /// Past either bound, packets are refused until the next keyframe, which evicts those that wait.
  static constexpr std::size_t max_backlog_bytes = std::size_t{16} << 20;
  static constexpr Duration max_backlog_age = std::chrono::seconds(1);

  /// With no motion or confirmed track for this long, settings or pressure may cut a camera to its keyframes.
  static constexpr Duration quiet_after = std::chrono::seconds(3);

  Pipeline(std::string camera, const config::Analysis& settings, const Services& services);
  ~Pipeline();

  /// Never waits.
  void add(const media::Packet& packet);

  /// Ends the open tracks. The next packet belongs to a new stream.
  void end_stream();

  void configure(const config::Analysis& settings);

  /// Frames that arrive before `time` are shown, but not analysed. The scene is learnt afresh after them.
  void pause_until(MonoTime time) { paused_until_ = time; }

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

  template <class Value>
  struct OfStream {
    Value value;
    std::uint64_t stream;
  };

  struct Search {
    vision::DetectionTask task;
    std::shared_ptr<const vision::Detector> detector;
    Duration delay;
    Generations generations;
  };

  sched::Admission admit(const media::Packet& packet, const sched::Backlog& backlog);
  sched::Verdict decode(const OfStream<media::Packet>& packet);
  sched::Verdict analyze(const OfStream<media::Frame>& frame);
  Generations catch_up();
  void order_searches(vision::Analysis& analysis, MediaTime now, Generations generations);
  sched::Verdict search(const Search& search, const std::stop_token& stop);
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

  // The caller of add().
  bool skipping_ = false;
  bool resting_ = false;
  std::atomic<bool> quiet_ = false;  ///< Set by the motion stage.

  std::atomic<MonoTime> paused_until_;

  // The decode stage.
  std::optional<media::Decoder> decoder_;
  std::uint64_t decoder_stream_ = 0;

  // The motion stage. Only end_stream() contends for this lock, which is taken before the other.
  std::mutex analysis_mutex_;
  std::shared_ptr<const config::Analysis> applied_;
  LoopDetectors detectors_;
  vision::Analyzer analyzer_;
  EventMaker events_;
  MediaTime last_time_;
  std::optional<MediaTime> stirred_;
  StepThrottle sweep_throttle_{Step::sweeps, std::chrono::seconds(30)};
  StepThrottle preview_throttle_{Step::previews, std::chrono::seconds(1)};
  StepThrottle region_throttle_{Step::detection_rate, std::chrono::seconds(1)};
  StepThrottle lone_sweep_throttle_{Step::detection_rate, std::chrono::seconds(5)};

  // Last, and each before those that feed it, so that running work outlives nothing that it uses.
  Preview preview_;
  sched::Stage<Search> regions_;
  sched::Stage<Search> sweeps_;
  sched::Stage<OfStream<media::Frame>> frames_;
  sched::Stage<OfStream<media::Packet>> packets_;
};

}  // namespace watchword::camera
