#pragma once

#include <memory>
#include <stop_token>
#include <string>
#include <vector>

#include "base/error.hpp"

namespace watchword::media {

/// The first sound track of a URL or a pipe, decoded as it comes. Where sound is missing for up to a minute, silence
/// takes its place, so the count of samples is the stream's own clock. It belongs to one thread, and is spent after its
/// first failure. Every wait ends soon after `stop`; opening then fails as cancelled.
class SoundSource {
 public:
  /// RTSP, or over HTTP an HLS playlist, an Icecast stream or a plain file, with or without video. A TLS certificate
  /// must be signed by an authority of the system's.
  static Result<SoundSource> open_url(const std::string& url, std::stop_token stop);

  /// `head` was already read from it. Nothing that the bytes point at is opened. The descriptor stays the caller's.
  static Result<SoundSource> open_pipe(int descriptor, std::string head, std::stop_token stop);

  SoundSource(SoundSource&&) noexcept;
  ~SoundSource();

  /// Waits for the next sound: one channel at speech_rate. Empty at the natural end or after `stop`. Not paced. Live
  /// RTSP and Icecast have no natural end, so it is an error when their server hangs up.
  Result<std::vector<float>> read();

 private:
  struct State;
  explicit SoundSource(std::unique_ptr<State> state);
  std::unique_ptr<State> state_;
};

}  // namespace watchword::media
