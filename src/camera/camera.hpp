#pragma once

#include <list>
#include <mutex>

#include "archive/recording/recorder.hpp"
#include "base/signal.hpp"
#include "camera/analysis/pipeline.hpp"
#include "camera/audio/transcriber.hpp"
#include "camera/stream/connection.hpp"
#include "camera/stream/live_view.hpp"

namespace watchword::camera {

enum class State { connecting, online, offline, stopped };

inline constexpr std::array<std::string_view, 4> state_names{"connecting", "online", "offline", "stopped"};

struct CameraStatus {
  State state = State::stopped;
  std::string problem;  ///< Why it is offline or, while it is online, why its analysis stream is.
  std::uint64_t restarts = 0;
  bool sound_only = false;  ///< Its source has no picture, or had none when it was last online.
};

/// The viewed stream as it comes, on its connection's thread. A subscriber must not wait.
struct PacketFeed {
  Signal<media::Packet> video;
  Signal<media::SoundPacket> sound;
  Signal<> began;  ///< After the first packet.
  Signal<> ended;
};

/// One camera: its connections, its live view, its analysis, its recording and its speech. apply() and the ways to stop
/// come from one thread at a time; the rest from any.
class Camera {
 public:
  Camera(const config::Camera& settings, const Services& services, const audio::Services& audio,
         std::shared_ptr<archive::Recorder> recorder);
  ~Camera() { disconnect(); }

  /// Reconnects only if the source has changed, or whether its sound is needed.
  void apply(const config::Camera& settings);

  /// Starts to shut down for good, and does not wait.
  void request_stop();

  /// Closes the connections and ends the open tracks.
  void disconnect();

  /// Does both, for a camera that is gone from the settings. Its sound that waits is saved, in case it comes back.
  void remove();

  /// For a camera that is being steered: ends its tracks, and raises nothing from pictures that arrive before `time`.
  /// A later call replaces the time.
  void pause_analysis_until(MonoTime time) { pipeline_.pause_until(time); }

  /// Ends its idling. `reason` is for the log.
  void wake(std::string_view reason) { pipeline_.wake(reason); }

  /// Raises the event of a doorbell or sensor, with the picture of this moment if there is one. It encodes that first.
  Result<> trigger(std::string_view name);

  /// Fails for a camera that has only sound.
  Result<> check_has_picture() const;

  const std::string& id() const { return id_; }
  CameraStatus status() const;
  PipelineStats stats() const { return pipeline_.stats(); }
  media::Size picture_size() const { return pipeline_.picture_size(); }
  Preview& preview() { return pipeline_.preview(); }
  PacketFeed& packets() { return packets_; }
  LiveView& live() { return live_; }
  /// Of the analysis stream, if there is one.
  LiveView& small_live() { return small_live_; }
  LiveStream& live_stream() { return live_.stream(); }
  LiveVideo& live_video() { return live_.video(); }
  archive::Recorder& recorder() { return *recorder_; }
  const audio::AudioTranscriber& transcriber() const { return transcriber_; }

 private:
  /// One of the one or two streams that the camera is read by.
  struct Link {
    bool viewed;  ///< False for the analysis stream.
    State state = State::connecting;
    bool sound_only = false;
    std::string problem;
    std::optional<MonoTime> up_since;
    std::optional<Connection> connection;
  };

  std::vector<Subscription> subscribe_parts();
  void connect(Duration pause = {});
  void take_packet(Link& link, const media::Packet& packet);
  void take_sign_of_sound(Link& link);
  void analyse(Link& link, const media::Packet& packet);
  void take_failure(Link& link, const Error& error);
  void update_status();
  void set_status(State state, const std::string& problem);

  const std::string id_;
  const Services& services_;
  config::Camera settings_;
  std::atomic<bool> shows_sound_ = settings_.recording.sound;
  LiveView live_;
  LiveView small_live_;
  Pipeline pipeline_;
  const std::shared_ptr<archive::Recorder> recorder_;
  audio::AudioTranscriber transcriber_;
  PacketFeed packets_;
  const std::vector<Subscription> subscriptions_ = subscribe_parts();

  std::mutex analysed_mutex_;  ///< Two connections may take turns at the pipeline.
  const Link* analysed_ = nullptr;
  bool analysis_stream_is_down_ = false;  ///< Or there is none.

  mutable std::mutex mutex_;  ///< For the status, and the links' states.
  CameraStatus status_;
  std::list<Link> links_;
};

}  // namespace watchword::camera
