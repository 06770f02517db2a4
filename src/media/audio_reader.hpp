#pragma once

#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "base/error.hpp"
#include "base/time.hpp"

namespace watchword::media {

/// Decodes a file's sound piece by piece, into one channel at speech_rate. It goes by the file's bytes alone, and
/// never opens anything that they point at. One caller at a time.
class AudioReader {
 public:
  /// `descriptor` is a regular file, which stays the caller's and must stay open. After `stop`, calls fail as
  /// cancelled.
  static Result<AudioReader> open(int descriptor, std::stop_token stop = {});

  AudioReader(AudioReader&&) noexcept;
  AudioReader& operator=(AudioReader&&) noexcept;
  ~AudioReader();

  /// What the file says of itself, if it does.
  std::optional<Duration> stated_length() const;

  /// The same, or else a guess from its size.
  std::optional<Duration> likely_length() const;

  /// About a second of sound. Empty at the end.
  Result<std::vector<float>> read();

  /// After the end: says that the file was cut off or damaged, if it was.
  std::optional<std::string> warning() const;

 private:
  struct State;
  explicit AudioReader(std::unique_ptr<State> state);
  std::unique_ptr<State> state_;
};

}  // namespace watchword::media
