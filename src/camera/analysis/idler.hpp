#pragma once

#include <functional>
#include <mutex>
#include <optional>

#include "camera/analysis/sample_plan.hpp"
#include "media/decoder.hpp"
#include "media/sampler.hpp"
#include "sched/stage.hpp"
#include "vision/motion/stillness.hpp"

namespace watchword::camera {

/// The way from a camera's packets to its frames. While nothing happens the camera idles: its packets wait undecoded,
/// and only keyframes and a few samples are looked at. A keyframe that shows no change replaces the packets before it.
/// On any doubt those that wait are decoded, so the analysis sees a thing from where it came in.
///
/// add() comes from one thread at a time; the rest from any.
class Idler {
 public:
  /// Past either bound, packets are refused until the next keyframe, which evicts those that wait.
  static constexpr std::size_t max_backlog_bytes = std::size_t{16} << 20;
  static constexpr Duration max_backlog_age = std::chrono::seconds(1);

  /// A small thing that no sample shows is found at the next keyframe, so a stream with rarer ones never idles.
  static constexpr Duration max_keyframe_interval = std::chrono::milliseconds(5500);

  struct Input {
    media::Packet packet;
    std::uint64_t stream = 0;
    std::shared_ptr<media::Decoder> decoder;
  };

  /// These are called on the workers, with no lock held.
  struct Outputs {
    std::function<sched::Verdict(const Input&)> decode;
    /// An idle camera's picture, which is as the last was. False if it cannot be used.
    std::function<bool(const media::Frame&, std::uint64_t stream)> keyframe;
    std::function<void(MediaTime)> still;  ///< A sample has shown no change.
    std::function<bool()> wants_every_frame;
    std::function<void(std::string_view)> problem;
  };

  Idler(std::string camera, sched::Executor& decoding, sched::Executor& sampling, Outputs outputs);

  /// Idling is not begun without `settings`. Gives the number of packets that were lost. Never waits.
  std::size_t add(const media::Packet& packet, std::uint64_t stream, const config::Vision* settings);

  /// What the analysis has made of the frame of this time. One that is not calm ends the idling.
  void judge(MediaTime time, bool calm);
  void wake(std::string_view reason);

  /// While the packets that waited are being caught up with, the next one waits from pause() until resume(), or until
  /// another comes. So no frame takes the place of another, and the detector has its turns as if all were live.
  void pause();
  void resume();

  bool is_idle() const;
  bool is_catching_up() const;

  /// False while the camera idles on a picture that a sweep has lately seen.
  bool take_sweep(MediaTime time);

  /// Drops the packets that wait.
  void end_stream();
  void cancel();

  sched::LedgerSnapshot decode_ledger() const { return packets_.ledger(); }
  sched::LedgerSnapshot sample_ledger() const { return samples_.ledger(); }

 private:
  /// One stretch of idling.
  struct Spell {
    config::Vision settings;
    std::shared_ptr<const media::VideoFormat> format;
    MediaTime began;
    bool follows_false_alarm = false;
    SamplePlan plan;
    media::Sampler sampler;
    std::optional<MediaTime> shown;  ///< The time of the last keyframe that went to the analysis.
  };

  struct Sample {
    media::Packet packet;
    std::uint64_t stream;
    std::shared_ptr<Spell> spell;
  };

  bool may_idle_from(const media::Packet& keyframe);
  sched::Admission admit(const media::Packet& packet, const sched::Backlog& backlog);
  sched::Verdict decode(const Input& input);
  sched::Verdict look_at(const Sample& sample);
  bool is_unchanged(const Sample& sample, const media::Frame& frame);
  void end_spell(std::string_view reason);

  const std::string camera_;
  const Outputs outputs_;

  mutable std::mutex mutex_;
  std::shared_ptr<media::Decoder> decoder_ = std::make_shared<media::Decoder>();
  std::shared_ptr<Spell> spell_;
  bool skipping_ = false;
  std::optional<MediaTime> last_keyframe_;
  MediaTime newest_;
  std::optional<MonoTime> catching_up_since_;
  std::optional<MediaTime> calm_since_;
  MediaTime judged_;
  MediaTime woken_;
  Duration least_awake_{};  ///< It grows while idling keeps ending for nothing, as under trees in a wind.
  bool alarm_is_false_ = false;
  bool picture_is_swept_ = false;
  bool sweep_is_taken_ = false;
  MediaTime swept_;

  vision::Stillness stillness_;  ///< For the sample stage alone.

  sched::Stage<Input> packets_;
  sched::Stage<Sample> samples_;
};

}  // namespace watchword::camera
