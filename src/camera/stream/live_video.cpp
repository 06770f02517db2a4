#include "camera/stream/live_video.hpp"

#include "media/fragment.hpp"

namespace watchword::camera {
namespace {

LiveVideo::Bytes shared_bytes(Result<std::string> bytes) {
  return bytes ? std::make_shared<const std::string>(std::move(*bytes)) : nullptr;
}

/// All but the last packet, which only gives the end. Null if that leaves nothing to send.
LiveVideo::Bytes fragment_of(std::span<const media::Packet> packets, MediaTime origin) {
  if (packets.size() < 2 || packets.front().format->codec_string.empty()) return nullptr;
  return shared_bytes(media::mux_fragment({packets.front().format}, packets.first(packets.size() - 1), {}, origin,
                                          packets.back().decode_time, 1));
}

}  // namespace

void LiveVideo::add(const media::Packet& packet) {
  const std::scoped_lock lock(mutex_);
  std::erase_if(viewers_, std::mem_fn(&Viewer::has_gone));
  live_ = true;
  const bool new_format = gop_.empty() || packet.format != gop_.back().format;
  gop_.push_back(packet);
  if (!new_format && !viewers_.empty()) {
    const auto pair = std::span(gop_).last(2);
    if (const Bytes fragment = fragment_of(pair, origin_)) {
      for (const auto& viewer : viewers_) viewer->take(fragment, pair.front().keyframe);
    }
  }
  // Each packet has a cost beyond its bytes, which bounds the count of tiny ones.
  constexpr std::size_t overhead = 1024;
  if (new_format || packet.keyframe || gop_bytes_ > max_gop_bytes) {
    gop_.assign(1, packet);
    gop_bytes_ = 0;
  }
  gop_bytes_ += packet.bytes + overhead;
  if (!new_format) return;
  origin_ = packet.decode_time;
  for (const auto& viewer : viewers_) begin(*viewer);
}

void LiveVideo::expect() {
  const std::scoped_lock lock(mutex_);
  live_ = true;
}

void LiveVideo::restart() {
  const std::scoped_lock lock(mutex_);
  gop_.clear();
}

bool LiveVideo::is_watched() {
  const std::scoped_lock lock(mutex_);
  std::erase_if(viewers_, std::mem_fn(&Viewer::has_gone));
  return !viewers_.empty();
}

void LiveVideo::clear() {
  const std::scoped_lock lock(mutex_);
  gop_.clear();
  if (!std::exchange(live_, false)) return;
  for (const auto& viewer : viewers_) viewer->interrupt();
}

void LiveVideo::watch(std::unique_ptr<Viewer> viewer) {
  // The bulk is copied without the lock, so that the camera's reader never waits for it.
  std::unique_lock lock(mutex_);
  const std::vector<media::Packet> cached = gop_;
  const MediaTime origin = origin_;
  lock.unlock();
  const Bytes bulk = fragment_of(cached, origin);

  lock.lock();
  std::erase_if(viewers_, std::mem_fn(&Viewer::has_gone));
  if (viewers_.size() >= max_viewers) return;
  Viewer& added = *viewers_.emplace_back(std::move(viewer));
  if (!live_) return added.interrupt();
  if (gop_.empty()) return;
  begin(added);
  std::span<const media::Packet> rest = gop_;
  if (bulk && origin == origin_ && cached.front().data == gop_.front().data) {
    added.take(bulk, cached.front().keyframe);
    rest = rest.subspan(cached.size() - 1);
  }
  if (const Bytes fragment = fragment_of(rest, origin_)) added.take(fragment, rest.front().keyframe);
}

void LiveVideo::begin(Viewer& viewer) const {
  const auto& format = gop_.front().format;
  viewer.begin(*format, origin_, format->codec_string.empty() ? nullptr : shared_bytes(media::mux_header({format})));
}

}  // namespace watchword::camera
