#include "camera/stream/live_stream.hpp"

#include <algorithm>

#include "media/fragment.hpp"
#include "media/playlist.hpp"

namespace watchword::camera {

// Segments last about a second or more, so numbers that start at the time in seconds rise across restarts too.
LiveStream::LiveStream() : ring_(std::chrono::floor<std::chrono::seconds>(utc_now()).time_since_epoch().count()) {}

void LiveStream::expect() {
  const std::scoped_lock lock(mutex_);
  live_ = true;
}

void LiveStream::add(const media::Packet& packet) {
  media::Segments expired;  // Freed after the lock is released.
  const std::scoped_lock lock(mutex_);
  live_ = true;
  format_ = packet.format;
  expired = format_->codec_string.empty() ? ring_.clear() : ring_.add(packet, to_utc(packet.time));
  answer_waiting();
}

void LiveStream::add(const media::SoundPacket& packet) {
  const std::scoped_lock lock(mutex_);
  if (std::exchange(tried_sound_, packet.format) != packet.format) {
    std::vector<float> heard;
    sound_is_usable_ = media::SoundDecoder().decode(packet, heard).has_value();
  }
  if (sound_is_usable_) ring_.add(packet);
}

void LiveStream::restart() {
  media::Segments expired;
  const std::scoped_lock lock(mutex_);
  format_.reset();
  expired = ring_.clear();
}

bool LiveStream::is_watched() const {
  constexpr std::chrono::seconds longest_pause(10);
  const std::scoped_lock lock(mutex_);
  return !waiting_.empty() || (last_asked_ && mono_now() - *last_asked_ < longest_pause);
}

void LiveStream::clear() {
  media::Segments expired;
  const std::scoped_lock lock(mutex_);
  live_ = false;
  format_.reset();
  expired = ring_.clear();
  answer_waiting();
}

void LiveStream::playlist(PlaylistCallback answer) {
  const std::scoped_lock lock(mutex_);
  if (waiting_.size() >= max_waiting) return answer(fail(Fault::unavailable, "too many players wait for this camera"));
  waiting_.push_back(std::move(answer));
  answer_waiting();
}

void LiveStream::answer_waiting() {
  if (waiting_.empty()) return;
  Result<std::string> answer;
  if (!live_) {
    answer = fail(Fault::unavailable, "the camera gives no video now");
  } else if (format_ && format_->codec_string.empty()) {
    answer = fail(Fault::conflict, "{} video cannot be served as HLS; use preview.mjpg", format_->codec);
  } else if (!ring_.segments().empty()) {
    answer = media::write_playlist(ring_.segments());
  } else {
    return;
  }
  last_asked_ = mono_now();
  for (const PlaylistCallback& callback : std::exchange(waiting_, {})) callback(answer);
}

Result<std::string> LiveStream::header(std::int64_t run) const {
  const auto found = find(&media::Segment::run, run);
  if (!found) return fail(Fault::not_found, "this header is gone; read the playlist again");
  return media::mux_header({found->packets.front().format, sound_.format_of(*found)});
}

Result<std::string> LiveStream::segment(std::int64_t number) const {
  const auto found = find(&media::Segment::number, number);
  if (!found) return fail(Fault::not_found, "this segment is gone; read the playlist again");
  return media::mux_fragment({found->packets.front().format, sound_.format_of(*found)}, found->packets,
                             sound_.packets_of(*found), found->origin, found->decode_end,
                             static_cast<int>(number % (1 << 30)) + 1);
}

std::shared_ptr<const media::VideoFormat> LiveStream::format() const {
  const std::scoped_lock lock(mutex_);
  return format_;
}

std::shared_ptr<const media::Segment> LiveStream::find(std::int64_t media::Segment::* field, std::int64_t value) const {
  const std::scoped_lock lock(mutex_);
  const auto found = std::ranges::find(ring_.segments(), value, field);
  return found == ring_.segments().end() ? nullptr : *found;
}

}  // namespace watchword::camera
