#pragma once

#include <deque>
#include <span>
#include <vector>

#include "base/time.hpp"

namespace watchword::audio {

/// Splices a camera's sound into the unbroken stream that the recogniser takes, and finds each moment of that stream
/// on the camera's timeline again. A gap becomes a short silence, which ends the utterance. One caller at a time.
class SoundSplicer {
 public:
  /// `samples` are at speech_rate, and begin at `time`.
  void add(std::span<const float> samples, MediaTime time);

  /// No sound follows for now.
  void pause();

  /// What has been added since the last call.
  std::vector<float> take() { return std::exchange(untaken_, {}); }

  /// For a moment of the last minutes. There must have been sound.
  MediaTime locate(Duration offset) const;

  Duration length() const;

 private:
  struct Splice {
    Duration offset;
    MediaTime time;
  };

  void add_silence(Duration duration);

  std::vector<float> untaken_;
  std::int64_t samples_ = 0;
  std::deque<Splice> splices_;
  bool paused_ = true;
};

}  // namespace watchword::audio
