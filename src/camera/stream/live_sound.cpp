#include "camera/stream/live_sound.hpp"

namespace watchword::camera {

std::shared_ptr<const media::SoundFormat> LiveSound::format_of(const media::Segment& segment) {
  if (!segment.sound_format || segment.sound_format->fits_mp4) return segment.sound_format;
  const std::scoped_lock lock(mutex_);
  if (!converter_) converter_.emplace();
  return converter_->format();
}

std::vector<media::SoundPacket> LiveSound::packets_of(const media::Segment& segment) {
  constexpr std::size_t segments_kept = 32;
  std::vector<media::SoundPacket> packets;
  if (!segment.sound_format) return packets;
  if (segment.sound_format->fits_mp4) {
    packets = segment.sound;
  } else {
    const std::scoped_lock lock(mutex_);
    const auto [place, is_new] = converted_.try_emplace(segment.number);
    if (is_new) {
      if (std::exchange(next_number_, segment.number + 1) != segment.number || run_ != segment.run)
        converter_.emplace();
      run_ = segment.run;
      for (const media::SoundPacket& packet : segment.sound) std::ignore = converter_->convert(packet, place->second);
    }
    packets = place->second;
    if (converted_.size() > segments_kept) converted_.erase(converted_.begin());
  }
  std::erase_if(packets, [&](const media::SoundPacket& packet) { return packet.time < segment.origin; });
  return packets;
}

}  // namespace watchword::camera
