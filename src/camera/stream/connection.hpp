#pragma once

#include <functional>
#include <thread>

#include "media/source.hpp"

namespace watchword::camera {

/// Keeps one source open on a thread of its own, and opens it again after each failure, ever more slowly. The
/// callbacks run on that thread, and never after the destructor has returned.
class Connection {
 public:
  struct Callbacks {
    std::function<void(const media::Packet&)> packet;
    std::function<void(const Error&)> lost;
    media::Source::TakeSound sound;                     ///< Without it, the camera is not asked for sound.
    std::optional<media::Source::Listener> sound_only;  ///< Without it, a source that has no picture is a failure.
  };

  Connection(media::SourceAddress address, Callbacks callbacks, Duration first_pause = {});

  /// Does not wait, so that many connections can wind down at once.
  void request_stop() { thread_.request_stop(); }

 private:
  std::jthread thread_;
};

}  // namespace watchword::camera
