#pragma once

#include <memory>
#include <stop_token>
#include <string>

#include "base/error.hpp"
#include "media/packet.hpp"

namespace watchword::media {

/// Passes a camera's packets on to another program. Video is copied, and so is sound that the output can carry; other
/// sound becomes AAC. It is spent after its first failure. One caller at a time.
class StreamMuxer {
 public:
  /// Both start at `keyframe`, which has yet to be written. `sound` is null for none.
  static Result<StreamMuxer> to_mpeg_ts(const Packet& keyframe, const std::shared_ptr<const SoundFormat>& sound);

  /// Publishes to a server. Each call may then wait for it, for 5 s at most or until `stop`.
  static Result<StreamMuxer> to_rtsp(const std::string& url, const Packet& keyframe,
                                     const std::shared_ptr<const SoundFormat>& sound, std::stop_token stop);

  StreamMuxer(StreamMuxer&&) noexcept;
  StreamMuxer& operator=(StreamMuxer&&) noexcept;
  ~StreamMuxer();

  Result<> write(const Packet& packet);
  Result<> write(const SoundPacket& packet);

  /// The MPEG-TS that has been made since the last call.
  std::string take_bytes();

 private:
  struct State;
  explicit StreamMuxer(std::unique_ptr<State> state);
  std::unique_ptr<State> state_;
};

}  // namespace watchword::media
