#include "camera/stream/live_packets.hpp"

#include <algorithm>

namespace watchword::camera {

void LivePackets::watch(std::unique_ptr<Reader> reader) {
  if (!is_watched() || entries_.size() < max_readers) entries_.push_back({std::move(reader)});
}

void LivePackets::add(const media::Packet& packet) {
  constexpr std::chrono::seconds longest_silence(5);
  if (!first_picture_) first_picture_ = packet.time;
  // Video that cannot go to a browser is not masked either, so it goes to nobody.
  std::erase_if(entries_, [&](const Entry& entry) {
    return entry.reader->has_gone() || (entry.video && entry.video != packet.format) ||
           (entry.reader->wants_pictures() && packet.format->codec_string.empty());
  });
  const auto sound = packet.time - last_sound_ < longest_silence ? sound_ : nullptr;
  // At a stream's start it is not yet known whether sound will come.
  const bool can_begin = packet.keyframe && (sound || packet.time - *first_picture_ >= std::chrono::milliseconds(500));
  for (Entry& entry : entries_) {
    if (!entry.reader->wants_pictures()) continue;
    if (!entry.video && can_begin) {
      entry.video = packet.format;
      entry.sound = sound;
      entry.reader->begin(packet, sound);
    }
    if (entry.video) entry.reader->take(packet);
  }
}

void LivePackets::add(const media::SoundPacket& packet) {
  for (const Entry& entry : entries_) {
    if (entry.sound == packet.format || !entry.reader->wants_pictures()) entry.reader->take(packet);
  }
}

void LivePackets::expect(const media::SoundPacket& packet) {
  sound_ = packet.format;
  last_sound_ = packet.time;
}

void LivePackets::restart() {
  std::erase_if(entries_, [](const Entry& entry) { return entry.video != nullptr; });
}

void LivePackets::clear() { *this = {}; }

bool LivePackets::is_watched() {
  std::erase_if(entries_, [](const Entry& entry) { return entry.reader->has_gone(); });
  return !entries_.empty();
}

bool LivePackets::wants_pictures() {
  return is_watched() && std::ranges::any_of(entries_, &Reader::wants_pictures, &Entry::reader);
}

}  // namespace watchword::camera
