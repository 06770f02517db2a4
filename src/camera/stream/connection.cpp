#include "camera/stream/connection.hpp"

#include <pthread.h>

#include "base/wait.hpp"

namespace watchword::camera {
namespace {

constexpr Duration shortest_pause = std::chrono::milliseconds(500);
constexpr Duration longest_pause = std::chrono::seconds(10);

/// A source that gave video for this long was sound, so its next failure starts with a short pause again.
constexpr Duration sound_run = std::chrono::seconds(10);

Error listen_until_failure(media::Source& source, const media::Source::Listener& listener, Duration& pause) {
  for (const MonoTime opened = mono_now();;) {
    if (const Result<> heard = source.read_sound(listener); !heard) return heard.error();
    if (mono_now() - opened > sound_run) pause = shortest_pause;
  }
}

Error read_until_failure(const media::SourceAddress& address, const Connection::Callbacks& callbacks,
                         const std::stop_token& stop, Duration& pause, bool& had_video) try {
  auto source = media::Source::open(address, stop, callbacks.sound);
  if (!source) return source.error();
  if (source->is_sound_only()) {
    // A relay whose camera has lost its picture may offer what is left.
    if (had_video) {
      return {Fault::unavailable,
              "it had video, and now offers only sound; if that is meant, stop the camera and start it again"};
    }
    if (!callbacks.sound_only)
      return {Fault::unavailable, "it offers only sound, but a camera with analysis_url needs video in both streams"};
    return listen_until_failure(*source, *callbacks.sound_only, pause);
  }
  had_video = true;
  for (const MonoTime opened = mono_now();;) {
    const auto packet = source->read();
    if (!packet) return packet.error();
    if (packet->arrival - opened > sound_run) pause = shortest_pause;
    callbacks.packet(*packet);
  }
} catch (const std::exception& exception) {
  return {Fault::internal, exception.what()};
}

void supervise(const std::stop_token& stop, const media::SourceAddress& address, const Connection::Callbacks& callbacks,
               Duration first_pause) {
  pthread_setname_np(pthread_self(), "connection");
  if (!sleep_until(mono_now() + first_pause, stop)) return;
  bool had_video = false;
  for (Duration pause = shortest_pause;; pause = std::min(pause * 2, longest_pause)) {
    const Error error = read_until_failure(address, callbacks, stop, pause, had_video);
    if (stop.stop_requested()) return;
    callbacks.lost(error);
    if (!sleep_until(mono_now() + pause, stop)) return;
  }
}

}  // namespace

Connection::Connection(media::SourceAddress address, Callbacks callbacks, Duration first_pause)
    : thread_(supervise, std::move(address), std::move(callbacks), first_pause) {}

}  // namespace watchword::camera
