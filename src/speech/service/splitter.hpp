#pragma once

#include "speech/service/cutter.hpp"

namespace watchword::speech {

/// Finds the windows in one sound. They depend on the sound alone, not on the pieces that it comes in.
/// One caller at a time, who bounds it by calling next() until that is empty before adding more.
class Splitter {
 public:
  enum class Pace { file, live };

  Splitter(const VoiceModel& model, Pace pace, float threshold = likely_voice);

  void add(std::span<const float> samples);
  void end() { ended_ = true; }

  /// Empty when more sound is needed, or there is no more.
  Result<std::optional<Window>> next();

  /// After end(): every window has been taken.
  bool exhausted() const { return flushed_ && !cutter_.has_window(); }

  bool ended() const { return ended_; }
  Duration added() const { return duration_of(added_); }
  const Cutter& cutter() const { return cutter_; }

 private:
  std::span<const float> unheard() const { return std::span(samples_).subspan(heard_); }
  void pass(std::span<const float> probabilities);

  VoiceDetector detector_;
  Cutter cutter_;
  std::size_t block_;

  std::vector<float> samples_;
  std::size_t heard_ = 0;  ///< Of samples_.
  std::int64_t added_ = 0;
  bool ended_ = false;
  bool flushed_ = false;
};

}  // namespace watchword::speech
