#include "camera/camera.hpp"

#include <algorithm>
#include <array>

#include "base/format.hpp"
#include "base/log.hpp"

namespace watchword::camera {
namespace {

bool needs_sound(const config::Camera& settings) { return settings.recording.sound || settings.hearing.enabled; }

}  // namespace

std::string_view name_of(State state) {
  return std::array{"connecting", "online", "offline", "stopped"}.at(std::to_underlying(state));
}

Camera::Camera(const config::Camera& settings, const Services& services, const hearing::Services& hearing,
               std::shared_ptr<archive::Recorder> recorder)
    : id_(settings.id),
      services_(services),
      settings_(settings),
      pipeline_(id_, settings.analysis, services),
      recorder_(std::move(recorder)),
      ear_(id_, settings.hearing, hearing) {
  if (settings_.enabled) connect();
}

void Camera::apply(const config::Camera& settings) {
  const bool reconnect = settings.source != settings_.source || settings.enabled != settings_.enabled ||
                         needs_sound(settings) != needs_sound(settings_);
  if (reconnect) disconnect();
  settings_ = settings;
  shows_sound_ = settings.recording.sound;
  pipeline_.configure(settings.analysis);
  ear_.configure(settings.hearing);
  if (reconnect && settings.enabled) connect();
}

void Camera::request_stop() {
  for (Link& link : links_) link.connection->request_stop();
  pipeline_.cancel();
  ear_.finish();
}

void Camera::disconnect() {
  if (links_.empty()) return;
  for (Link& link : links_) link.connection->request_stop();
  for (Link& link : links_) link.connection.reset();
  pipeline_.end_stream();
  end_viewed_stream();
  const std::scoped_lock lock(mutex_);
  links_.clear();
  update_status();
}

CameraStatus Camera::status() const {
  const std::scoped_lock lock(mutex_);
  return status_;
}

void Camera::connect() {
  const config::Source& source = settings_.source;
  live_stream_.expect();
  const std::scoped_lock lock(mutex_);
  const auto add_link = [&](const std::string& url, bool viewed, bool analysed) {
    Link& link = links_.emplace_back(viewed, analysed);
    Connection::Callbacks callbacks{std::bind_front(&Camera::take_packet, this, std::ref(link)),
                                    std::bind_front(&Camera::take_failure, this, std::ref(link))};
    if (viewed && needs_sound(settings_)) callbacks.sound = std::bind_front(&Camera::take_sound, this);
    link.connection.emplace(media::SourceAddress{url, source.username, source.password}, std::move(callbacks));
  };
  add_link(source.url, true, source.analysis_url.empty());
  if (!source.analysis_url.empty()) add_link(source.analysis_url, false, true);
  update_status();
}

void Camera::take_packet(Link& link, const media::Packet& packet) {
  if (link.viewed) {
    recorder_->add(packet);
    live_stream_.add(packet);
    live_video_.add(packet);
  }
  if (link.analysed) pipeline_.add(packet);
  const std::scoped_lock lock(mutex_);
  if (std::exchange(link.state, State::online) == State::online) return;
  if (link.viewed) ear_.begin_stream();
  update_status();
}

void Camera::take_sound(const media::SoundPacket& packet) {
  recorder_->add(packet);
  if (shows_sound_) live_stream_.add(packet);
  ear_.add(packet);
}

void Camera::end_viewed_stream() {
  recorder_->end_stream();
  ear_.end_stream();
  live_stream_.clear();
  live_video_.clear();
}

void Camera::take_failure(Link& link, const Error& error) {
  if (link.viewed) end_viewed_stream();
  if (link.analysed) pipeline_.end_stream();
  const std::scoped_lock lock(mutex_);
  ++status_.restarts;
  link.state = State::offline;
  link.problem = (link.viewed ? "" : "analysis_url: ") + error.message;
  update_status();
}

/// A camera is only as well as its worse stream.
void Camera::update_status() {
  if (links_.empty()) return set_status(State::stopped, "");
  const auto failed = std::ranges::find(links_, State::offline, &Link::state);
  if (failed != links_.end()) return set_status(State::offline, failed->problem);
  set_status(std::ranges::contains(links_, State::connecting, &Link::state) ? State::connecting : State::online, "");
}

void Camera::set_status(State state, const std::string& problem) {
  if (state == status_.state && problem == status_.problem) return;
  if (state != status_.state && (state == State::online || state == State::offline)) {
    const MediaTime now = to_media_time(mono_now());
    services_.outputs.event({.camera = id_,
                             .type = formatted("camera.{}", name_of(state)),
                             .time = to_utc(now),
                             .media_time = to_seconds(now)});
  }
  if (state == State::online) log::info("camera \"{}\" is online", id_);
  if (state == State::offline) log::warning("camera \"{}\" is offline: {}", id_, problem);
  status_.state = state;
  status_.problem = problem;
  services_.outputs.cameras_changed();
}

}  // namespace watchword::camera
