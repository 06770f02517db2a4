#pragma once

#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "base/error.hpp"
#include "base/time.hpp"

namespace watchword::media {

/// At speech_rate.
struct Sound {
  std::vector<float> mono;
  std::vector<float> stereo;  ///< Interleaved. Shorter unless all of it had two channels.
};

/// Decodes a file's sound piece by piece. Where it starts late or has a gap, silence fills in, so that its times are
/// those that a player shows. It goes by the file's bytes alone, and never opens anything that they point at. One
/// caller at a time.
class AudioReader {
 public:
  /// `descriptor` is a regular file, which stays the caller's and must stay open. `track` is a sound track's number,
  /// from 1, or its language, or empty for the default one. After `stop`, calls fail as cancelled.
  static Result<AudioReader> open(int descriptor, std::string_view track, std::stop_token stop = {});

  AudioReader(AudioReader&&) noexcept;
  AudioReader& operator=(AudioReader&&) noexcept;
  ~AudioReader();

  /// What the file says of itself, if it does.
  std::optional<Duration> stated_length() const;

  /// The same, or else a guess from its size.
  std::optional<Duration> likely_length() const;

  /// Appends about a second of sound, or none at the end.
  Result<> read(Sound& sound);

  /// After the end: says that the file was cut off or damaged, or has other tracks.
  std::vector<std::string> warnings() const;

 private:
  std::optional<std::string> damage() const;

  struct State;
  explicit AudioReader(std::unique_ptr<State> state);
  std::unique_ptr<State> state_;
};

}  // namespace watchword::media
