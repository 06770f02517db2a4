#include "camera/stream/live_view.hpp"

#include "base/log.hpp"
#include "vision/privacy.hpp"

namespace watchword::camera {

LiveView::LiveView(std::string camera, std::vector<Polygon> masks, sched::Executor& executor)
    : camera_(std::move(camera)), masks_(std::move(masks)), stage_(executor, std::bind_front(&LiveView::work, this)) {}

void LiveView::mask(const std::vector<Polygon>& masks) {
  const std::scoped_lock lock(mutex_);
  unmasking_ = masks.empty() && !masks_.empty();
  if (masks.empty() || masks == masks_) return;
  masks_ = masks;
  restart();
}

void LiveView::add(const media::Packet& packet) {
  const std::scoped_lock lock(mutex_);
  remember(packet);
  if (packet.keyframe && std::exchange(unmasking_, false)) {
    masks_.clear();
    restart();
  }
  if (is_masked(*packet.format)) {
    stream_.expect();
    video_.expect();
    if (video_.is_watched() || stream_.is_watched() || packets_.is_watched()) return feed_encoder(packet);
    if (encoding_) restart();
    return;
  }
  stream_.add(packet);
  video_.add(packet);
  const bool as_it_is = packet.format->is_shown_as_stored || packet.format->codec_string.empty();
  if (!as_it_is && packets_.wants_pictures()) return feed_encoder(packet);
  if (encoding_) stop_encoding();
  packets_.add(packet);
}

void LiveView::feed_encoder(const media::Packet& packet) {
  if (encoding_) return offer({packet});
  encoding_ = gop_.front().keyframe;
  if (encoding_) offer(gop_);
}

void LiveView::add(const media::SoundPacket& packet) {
  constexpr std::size_t most_between_pictures = 512;
  const std::scoped_lock lock(mutex_);
  packets_.expect(packet);
  if (masks_.empty()) return show(packet);
  if (encoding_ && sound_.size() < most_between_pictures) sound_.push_back(packet);
}

void LiveView::clear() {
  const std::scoped_lock lock(mutex_);
  gop_.clear();
  restart();
  stream_.clear();
  video_.clear();
  packets_.clear();
}

void LiveView::watch(std::unique_ptr<LivePackets::Reader> reader) {
  const std::scoped_lock lock(mutex_);
  packets_.watch(std::move(reader));
}

void LiveView::show_encoded(const media::Packet& packet) {
  packets_.add(packet);
  if (masks_.empty()) return;
  stream_.add(packet);
  video_.add(packet);
}

void LiveView::show(const media::SoundPacket& packet) {
  stream_.add(packet);
  packets_.add(packet);
}

std::shared_ptr<const media::VideoFormat> LiveView::format() const {
  const std::scoped_lock lock(mutex_);
  if (gop_.empty()) return nullptr;
  auto format = std::make_shared<media::VideoFormat>(*gop_.back().format);
  if (is_masked(*format)) format->codec_string = "avc1.640028";  // High profile; the stream's own level may be lower.
  return format;
}

void LiveView::remember(const media::Packet& packet) {
  constexpr std::size_t overhead = 1024;
  if (gop_.empty() || packet.keyframe || gop_bytes_ > LiveVideo::max_gop_bytes) {
    gop_.clear();
    gop_bytes_ = 0;
  }
  gop_.push_back(packet);
  gop_bytes_ += packet.bytes + overhead;
}

/// A format with no codec string is sent to nobody: both outputs only name it.
bool LiveView::is_masked(const media::VideoFormat& format) const {
  return !masks_.empty() && !format.codec_string.empty();
}

void LiveView::offer(std::vector<media::Packet> packets) {
  const bool keyframe = packets.front().keyframe;
  const std::size_t bytes = packets.back().bytes;
  stage_.offer({generation_, std::exchange(sound_, {}), std::move(packets)}, bytes, [&](const sched::Backlog& backlog) {
    const bool full = backlog.bytes > max_backlog_bytes || backlog.age > std::chrono::seconds(30);
    skipping_ = !keyframe && (skipping_ || full);
    if (skipping_) return sched::Admission::refuse;
    return keyframe && (full || backlog.age > std::chrono::seconds(1)) ? sched::Admission::evict
                                                                       : sched::Admission::append;
  });
}

/// Drops all that was made so far.
void LiveView::restart() {
  stream_.restart();
  video_.restart();
  stop_encoding();
}

void LiveView::stop_encoding() {
  ++generation_;
  sound_.clear();
  packets_.restart();
  if (std::exchange(encoding_, false)) stage_.put({generation_});
}

sched::Verdict LiveView::work(const Batch& batch, const std::stop_token& stop) {
  if (recoding_ && recoding_->generation != batch.generation) recoding_.reset();
  std::unique_lock lock(mutex_);
  if (batch.generation != generation_ || batch.video.empty()) return sched::Verdict::stale;
  if (!recoding_) recoding_.emplace(batch.generation, masks_);
  lock.unlock();

  const auto packets = recode(batch, stop);
  lock.lock();
  if (batch.generation != generation_) return sched::Verdict::stale;
  if (!packets) {
    if (!masks_.empty()) stream_.clear();
    if (std::exchange(last_problem_, packets.error().message) == packets.error().message) return sched::Verdict::failed;
    lock.unlock();
    log::error("camera \"{}\" cannot have its live video masked or turned: {}", camera_, packets.error().message);
    return sched::Verdict::failed;
  }
  for (const media::SoundPacket& packet : batch.sound) show(packet);
  for (const media::Packet& packet : *packets) show_encoded(packet);
  return packets->empty() ? sched::Verdict::stale : sched::Verdict::completed;
}

/// Late pictures are only decoded. That is how it catches up, at the start of a GOP and when the CPU is short.
Result<std::vector<media::Packet>> LiveView::recode(const Batch& batch, const std::stop_token& stop) {
  constexpr std::chrono::milliseconds late(500);
  std::vector<media::Packet> encoded;
  for (const media::Packet& packet : batch.video) {
    if (stop.stop_requested()) break;
    const auto decoded = recoding_->decoder.decode(packet);
    if (!decoded) return std::unexpected(decoded.error());
    for (const media::Frame& frame : decoded->frames) {
      const bool overdue = batch.video.size() == 1 && mono_now() - recoding_->last_encoded > late;
      if (frame.time <= recoding_->last_shown || (mono_now() - packet.arrival > late && !overdue)) continue;
      auto made = encode(vision::paint_out(frame, recoding_->masks));
      if (!made) return std::unexpected(made.error());
      encoded.push_back(std::move(*made));
    }
  }
  return encoded;
}

Result<media::Packet> LiveView::encode(const media::Frame& frame) {
  constexpr std::chrono::milliseconds keyframe_interval(950);
  Recoding& state = *recoding_;
  const auto pictures = media::PictureFormat::of(frame, largest_masked);
  if (!state.encoder || state.encoder->pictures() != pictures) {
    auto opened = media::Encoder::open(pictures);
    if (!opened) return std::unexpected(opened.error());
    state.encoder = std::move(*opened);
  }
  auto packet = state.encoder->encode(frame, frame.time - state.last_keyframe >= keyframe_interval);
  if (packet && packet->keyframe) state.last_keyframe = frame.time;
  state.last_shown = frame.time;
  state.last_encoded = mono_now();
  return packet;
}

}  // namespace watchword::camera
