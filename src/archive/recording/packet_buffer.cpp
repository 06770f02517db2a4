#include "archive/recording/packet_buffer.hpp"

namespace watchword::archive {
namespace {

/// What a packet costs beside its bytes, so that the bound holds for tiny ones too.
constexpr std::size_t packet_overhead = 400;

/// Sound may come before its pictures, by this much at most.
constexpr Duration longest_sound_lead = std::chrono::seconds(3);

}  // namespace

void PacketBuffer::add(const media::Packet& packet) {
  if (!video_.empty() && !video_.back().last) step_ = packet.decode_time - video_.back().packet.decode_time;
  video_.push_back({packet});
  bytes_ += packet.bytes + packet_overhead;
}

void PacketBuffer::add(const media::SoundPacket& packet) {
  sound_.push_back(packet);
  bytes_ += packet.bytes + packet_overhead;
}

// A cut leaves the stream's newest packet here until this is called, so there is one to mark.
void PacketBuffer::end_stream() {
  if (!video_.empty()) video_.back().last = true;
}

void PacketBuffer::want(MediaTime from, MediaTime until) {
  wish_ = wish_ ? Wish{std::min(from, wish_->from), std::max(until, wish_->until)} : Wish{from, until};
}

void PacketBuffer::want_since(MediaTime from) {
  if (!video_.empty()) want(from, video_.back().packet.decode_time);
}

bool PacketBuffer::holds(MediaTime from, MediaTime until) const {
  return !video_.empty() && video_.front().packet.decode_time <= until &&
         from < video_.back().packet.decode_time + step_;
}

std::optional<Cut> PacketBuffer::cut(bool hurry) {
  if (!wish_) return std::nullopt;
  skip(keyframe_by(wish_->from));
  if (!continues_) drop(next_keyframe(0));
  if (!video_.empty() && video_.front().packet.decode_time > wish_->until) wish_.reset();
  const std::size_t count = wish_ ? fragment_size(hurry) : 0;
  if (count == 0) return std::nullopt;

  Cut cut{.continues = continues_, .last = video_[count - 1].last};
  cut.end = cut.last ? video_[count - 1].packet.decode_time + step_ : video_[count].packet.decode_time;
  if (!continues_) take_sound(video_.front().packet.decode_time, nullptr);
  const MediaTime next_stream = count < video_.size() ? video_[count].packet.decode_time : MediaTime::max();
  take_sound(cut.last ? std::min(cut.end + longest_sound_lead, next_stream) : cut.end, &cut.sound);
  for (std::size_t index = 0; index < count; ++index) cut.video.push_back(video_[index].packet);
  drop(count);
  continues_ = !cut.last;
  return cut;
}

std::size_t PacketBuffer::trim(MediaTime oldest) {
  drop(keyframe_by(wish_ ? std::min(oldest, wish_->from) : oldest));
  if (!wish_ && !video_.empty() && video_.back().last && video_.back().packet.time < oldest) drop(video_.size());
  if (video_.empty() && wish_ && wish_->until < oldest) wish_.reset();
  std::size_t lost = 0;
  for (;;) {
    if (!video_.empty()) take_sound(video_.front().packet.decode_time - longest_sound_lead, nullptr);
    if (bytes_ <= max_bytes) return lost;
    if (video_.empty()) take_sound(MediaTime::max(), nullptr);
    const std::size_t count = next_keyframe(1);
    for (std::size_t index = 0; index < count; ++index)
      lost += wish_ && video_[index].packet.decode_time <= wish_->until ? 1 : 0;
    drop(count);
  }
}

/// The last keyframe that is shown by `time`, or else the first packet.
std::size_t PacketBuffer::keyframe_by(MediaTime time) const {
  std::size_t found = 0;
  for (std::size_t index = 0; index < video_.size() && video_[index].packet.decode_time <= time; ++index) {
    if (video_[index].packet.keyframe && video_[index].packet.time <= time) found = index;
  }
  return found;
}

std::size_t PacketBuffer::next_keyframe(std::size_t from) const {
  while (from < video_.size() && !video_[from].packet.keyframe) ++from;
  return std::min(from, video_.size());
}

/// Zero while its end has not come. A fragment starts at a keyframe wherever it can, since HLS cuts only there.
std::size_t PacketBuffer::fragment_size(bool hurry) const {
  for (std::size_t count = 1; count <= video_.size(); ++count) {
    if (video_[count - 1].last) return count;
    if (count == video_.size()) return hurry ? count - 1 : 0;
    const media::Packet& first = video_.front().packet;
    const media::Packet& next = video_[count].packet;
    if (next.decode_time - first.decode_time >= fragment_length || (next.keyframe && !first.keyframe) ||
        next.format != first.format || next.decode_time > wish_->until) {
      return count;
    }
  }
  return 0;
}

/// A packet follows those `count`.
void PacketBuffer::skip(std::size_t count) {
  if (const std::size_t first = next_keyframe(0); first < count) {
    PacketBuffer& stretch = skipped_.emplace_back();
    for (std::size_t index = first; index < count; ++index) {
      stretch.add(video_[index].packet);
      if (video_[index].last) stretch.end_stream();
    }
    const MediaTime next = video_[count].packet.decode_time;
    if (!video_[count - 1].last) stretch.step_ = next - video_[count - 1].packet.decode_time;
    stretch.end_stream();
    for (auto each = sound_.begin(); each != sound_.end() && each->time < next; ++each) stretch.add(*each);
  }
  drop(count);
}

void PacketBuffer::drop(std::size_t count) {
  if (count > 0) continues_ = false;
  for (; count > 0; --count, video_.pop_front()) bytes_ -= video_.front().packet.bytes + packet_overhead;
}

void PacketBuffer::take_sound(MediaTime before, std::vector<media::SoundPacket>* taken) {
  for (; !sound_.empty() && sound_.front().time < before; sound_.pop_front()) {
    bytes_ -= sound_.front().bytes + packet_overhead;
    if (taken != nullptr) taken->push_back(std::move(sound_.front()));
  }
}

}  // namespace watchword::archive
