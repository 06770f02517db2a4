#pragma once

#include <cstdint>
#include <vector>

#include "speech/service/voice.hpp"
#include "speech/transcript.hpp"

namespace watchword::speech {

constexpr Duration duration_of(std::int64_t samples) { return Duration(samples * 125 / 2); }

inline constexpr Duration frame_duration = duration_of(frame_samples);

/// How likely to be speech a frame is that may be some, and one that surely is.
inline constexpr float likely_voice = 0.3F;
inline constexpr float sure_voice = 0.6F;

/// A stretch of a sound that holds speech, and fits the recognizer.
struct Window {
  std::int64_t first_sample = 0;
  std::vector<float> samples;
  std::vector<float> voice;  ///< The probability of speech in each frame.
  std::optional<int> channel;

  Duration start() const { return duration_of(first_sample); }
  Duration end() const { return duration_of(first_sample + std::ssize(samples)); }
  Span span() const { return {start(), end()}; }

  /// The part within `span`, to the nearest frames.
  Window slice(Span span) const;

  /// How much of `span`, or of it all, is at least that likely to be speech.
  Duration voiced(Span span, float least = likely_voice) const;
  Duration voiced() const { return voiced(span()); }

  /// The stretches that are at least that likely to be speech, joined over pauses shorter than `pause`.
  std::vector<Span> runs(float least, Duration pause) const;

 private:
  std::size_t frame_at(Duration time) const;
};

}  // namespace watchword::speech
