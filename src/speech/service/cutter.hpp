#pragma once

#include <deque>
#include <optional>
#include <span>

#include "speech/recognizer.hpp"
#include "speech/service/window.hpp"

namespace watchword::speech {

/// In frames.
struct Spacing {
  std::size_t pause;   ///< This much quiet ends a window.
  std::size_t before;  ///< Kept before the first speech, since the detector is late for soft sounds.
  std::size_t after;   ///< Kept after the last. No more than `pause`.
};

/// A file's windows are long, which is cheaper and gives the recognizer more context. A stream's end soon.
inline constexpr Spacing file_spacing{.pause = 78, .before = 31, .after = 25};
inline constexpr Spacing live_spacing{.pause = 19, .before = 16, .after = 12};

/// Decides where windows begin and end. It holds at most one window's sound, besides windows not yet taken.
class Cutter {
 public:
  static constexpr std::size_t most_frames = Recognizer::longest_window / duration_of(frame_samples);

  /// Speech begins where it is at least as likely as `threshold`.
  Cutter(Spacing spacing, float threshold) : spacing_(spacing), threshold_(threshold) {}

  /// Only the last frame may be short.
  void add(std::span<const float> frame, float probability);
  void finish();

  bool has_window() const { return !windows_.empty(); }
  std::optional<Window> take();

  /// Whether the window in hand has enough speech to be kept, and that window so far.
  bool has_speech() const { return is_speech(frames_.size()); }
  Window so_far() const { return copy(frames_.size()); }

  /// No window that is yet to be taken starts before this.
  Duration next_start() const { return has_window() ? windows_.front().start() : duration_of(first_sample_); }

  /// Where the last speech in hand ends.
  Duration speech_end() const { return duration_of(first_sample_ + speech_frames_ * frame_samples); }

 private:
  struct Frame {
    float probability;
    float energy;
  };

  void follow(std::size_t index);
  std::size_t best_cut() const;
  std::size_t faintest_frame() const;
  bool is_speech(std::size_t frames) const;
  Window copy(std::size_t frames) const;
  void cut(std::size_t frames);
  void drop(std::size_t frames);

  Spacing spacing_;
  float threshold_;
  std::int64_t first_sample_ = 0;
  std::deque<float> samples_;
  std::deque<Frame> frames_;
  std::size_t speech_frames_ = 0;  ///< Up to and including the last one with speech. Zero between windows.
  std::deque<Window> windows_;
};

}  // namespace watchword::speech
