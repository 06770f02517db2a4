#include "camera/camera.hpp"

#include <algorithm>

#include "base/log.hpp"
#include "base/text.hpp"
#include "camera/analysis/thumbnail.hpp"
#include "config/field.hpp"

namespace watchword::camera {
namespace {

/// One clip has one rotation. This gap in the footage, longer than any frame, tells players where to start another.
constexpr Duration gap_between_rotations = std::chrono::milliseconds(1500);

bool needs_sound(const config::Camera& settings) { return settings.recording.sound || settings.transcription.enabled; }

}  // namespace

Camera::Camera(const config::Camera& settings, const Services& services, const audio::Services& audio,
               std::shared_ptr<archive::Recorder> recorder)
    : id_(settings.id),
      services_(services),
      settings_(settings),
      live_(id_, settings.analysis.vision.privacy_masks, services.masking),
      small_live_(id_, settings.analysis.vision.privacy_masks, services.masking),
      pipeline_(id_, settings.analysis, services),
      recorder_(std::move(recorder)),
      transcriber_(id_, settings.transcription, audio) {
  preview().mask(settings.analysis.vision.privacy_masks);
  if (settings_.enabled) connect();
}

void Camera::apply(const config::Camera& settings) {
  const bool reconnect = settings.source != settings_.source || settings.enabled != settings_.enabled ||
                         needs_sound(settings) != needs_sound(settings_);
  // First, since the new masks may not fit the old stream's rotation.
  if (reconnect) disconnect();
  live_.mask(settings.analysis.vision.privacy_masks);
  small_live_.mask(settings.analysis.vision.privacy_masks);
  preview().mask(settings.analysis.vision.privacy_masks);
  const bool turned = settings.source.rotate != settings_.source.rotate;
  settings_ = settings;
  shows_sound_ = settings.recording.sound;
  pipeline_.configure(settings.analysis);
  transcriber_.configure(settings.transcription);
  if (reconnect && settings.enabled) connect(turned ? gap_between_rotations : Duration());
}

void Camera::request_stop() {
  for (Link& link : links_) link.connection->request_stop();
  pipeline_.cancel();
  transcriber_.finish();
}

void Camera::disconnect() {
  if (links_.empty()) return;
  for (Link& link : links_) link.connection->request_stop();
  for (Link& link : links_) link.connection.reset();
  pipeline_.end_stream();
  packets_.ended();
  small_live_.clear();
  const std::scoped_lock lock(mutex_);
  links_.clear();
  update_status();
}

void Camera::remove() {
  request_stop();
  disconnect();
  transcriber_.stop();
}

Result<> Camera::trigger(std::string_view name) {
  if (const auto fault = config::name_fault(trim(name)))
    return std::unexpected(Error{Fault::invalid, "name: a name " + *fault, "name"});
  const MediaTime now = to_media_time(mono_now());
  events::Event event{.camera = id_,
                      .type = events::Type::trigger,
                      .time = to_utc(now),
                      .media_time = now,
                      .text = std::string(trim(name))};
  if (const auto frame = preview().newest()) {
    event.thumbnail = make_thumbnail(*frame);
    event.portrait = make_portrait(*frame, event.time);
  }
  services_.outputs.event(std::move(event));
  return {};
}

Result<> Camera::check_has_picture() const {
  if (!status().sound_only) return {};
  return fail(Fault::conflict, "camera \"{}\" sends only sound, so it has no picture to show or record", id_);
}

CameraStatus Camera::status() const {
  const std::scoped_lock lock(mutex_);
  return status_;
}

std::vector<Subscription> Camera::subscribe_parts() {
  using media::Packet;
  using media::SoundPacket;
  return {
      packets_.video.subscribe([this](const Packet& packet) {
        recorder_->add(packet);
        if (transcriber_.is_behind()) recorder_->expect_late_speech();
      }),
      packets_.sound.subscribe([this](const SoundPacket& packet) { recorder_->add(packet); }),
      packets_.ended.subscribe([this] { recorder_->end_stream(); }),

      packets_.video.subscribe([this](const Packet& packet) { live_.add(packet); }),
      packets_.sound.subscribe([this](const SoundPacket& packet) {
        if (shows_sound_) live_.add(packet);
      }),
      packets_.ended.subscribe([this] { live_.clear(); }),

      packets_.began.subscribe([this] { transcriber_.begin_stream(); }),
      packets_.sound.subscribe([this](const SoundPacket& packet) { transcriber_.add(packet); }),
      packets_.ended.subscribe([this] { transcriber_.end_stream(); }),
  };
}

void Camera::connect(Duration pause) {
  const config::Source& source = settings_.source;
  live_.stream().expect();
  analysed_ = nullptr;
  analysis_stream_is_down_ = source.analysis_url.empty();
  const std::scoped_lock lock(mutex_);
  const auto add_link = [&](const std::string& url, bool viewed) {
    Link& link = links_.emplace_back(viewed);
    Connection::Callbacks callbacks{std::bind_front(&Camera::take_packet, this, std::ref(link)),
                                    std::bind_front(&Camera::take_failure, this, std::ref(link))};
    if (viewed && needs_sound(settings_)) callbacks.sound = std::cref(packets_.sound);
    if (source.analysis_url.empty()) {
      callbacks.sound_only = {[this](const media::SoundPacket& packet) { transcriber_.add(packet); },
                              std::bind_front(&Camera::take_sign_of_sound, this, std::ref(link))};
    }
    link.connection.emplace(
        media::SourceAddress{url, source.username, source.password, services_.outputs.trust, source.rotate},
        std::move(callbacks), pause);
  };
  add_link(source.url, true);
  if (!source.analysis_url.empty()) add_link(source.analysis_url, false);
  update_status();
}

void Camera::take_packet(Link& link, const media::Packet& packet) {
  link.viewed ? packets_.video(packet) : small_live_.add(packet);
  analyse(link, packet);
  const std::scoped_lock lock(mutex_);
  if (std::exchange(link.state, State::online) == State::online) return;
  link.sound_only = false;
  if (link.viewed) packets_.began();
  update_status();
}

void Camera::take_sign_of_sound(Link& link) {
  // Each time, so that the wait between two bursts is not taken for a pause in the speech, or for a dead microphone.
  transcriber_.begin_stream();
  std::unique_lock lock(mutex_);
  if (std::exchange(link.state, State::online) == State::online) return;
  link.sound_only = true;
  update_status();
  lock.unlock();
  live_.clear();  // Players may be waiting.
}

/// The main stream stands in while the analysis stream is down.
void Camera::analyse(Link& link, const media::Packet& packet) {
  // Each change of stream ends the tracks, so one that comes and goes is not taken back at once.
  constexpr std::chrono::seconds probation(10);
  if (!link.up_since) link.up_since = packet.arrival;
  const std::scoped_lock lock(analysed_mutex_);
  if (analysed_ != &link && packet.keyframe) {
    if (link.viewed ? !analysis_stream_is_down_ : analysed_ != nullptr && packet.arrival - *link.up_since < probation)
      return;
    if (analysed_ != nullptr) pipeline_.end_stream();
    analysed_ = &link;
    if (!link.viewed) analysis_stream_is_down_ = false;
  }
  if (analysed_ == &link) pipeline_.add(packet);
}

void Camera::take_failure(Link& link, const Error& error) {
  link.viewed ? packets_.ended() : small_live_.clear();
  link.up_since.reset();
  {
    const std::scoped_lock lock(analysed_mutex_);
    if (!link.viewed) analysis_stream_is_down_ = true;
    if (analysed_ == &link) {
      analysed_ = nullptr;
      pipeline_.end_stream();
    }
  }
  const std::scoped_lock lock(mutex_);
  ++status_.restarts;
  link.state = State::offline;
  link.problem = (link.viewed ? "" : "analysis_url: ") + error.message;
  update_status();
}

void Camera::update_status() {
  status_.sound_only = !links_.empty() && links_.front().sound_only;
  if (links_.empty()) return set_status(State::stopped, "");
  const Link& main = links_.front();
  const Link& analysis = links_.back();
  if (main.state == State::offline) return set_status(State::offline, main.problem);
  if (main.state == State::connecting || analysis.state == State::connecting) return set_status(State::connecting, "");
  set_status(State::online, analysis.state == State::offline ? analysis.problem : "");
}

void Camera::set_status(State state, const std::string& problem) {
  if (state == status_.state && problem == status_.problem) return;
  if (state != status_.state && (state == State::online || state == State::offline)) {
    const MediaTime now = to_media_time(mono_now());
    services_.outputs.event(
        {.camera = id_,
         .type = state == State::online ? events::Type::camera_online : events::Type::camera_offline,
         .time = to_utc(now),
         .media_time = now});
  }
  if (state == State::online && status_.state != state) log::info("camera \"{}\" is online", id_);
  if (state == State::offline) log::warning("camera \"{}\" is offline: {}", id_, problem);
  status_.state = state;
  status_.problem = problem;
  services_.outputs.cameras_changed();
}

}  // namespace watchword::camera
