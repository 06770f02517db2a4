#include "media/segment_ring.hpp"

#include <algorithm>

namespace watchword::media {
namespace {

using namespace std::chrono_literals;

constexpr Duration shortest_segment = 900ms;

/// Longer GOPs are cut between keyframes, so that the delay of live view does not grow with them.
constexpr Duration longest_segment = 2050ms;
/// From 2.5 s on, a segment would raise the playlist's target duration, which RFC 8216 wants fixed.
constexpr Duration overlong_segment = 2400ms;
constexpr std::size_t largest_segment = SegmentRing::max_bytes / 4;

/// A player waits for a sound track that has stopped, so after this long the track is taken away.
constexpr Duration longest_hush = 2s;

}  // namespace

Segments SegmentRing::add(const Packet& packet, UtcTime utc) {
  const bool new_run = open_.packets.empty() || packet.format != open_.packets.front().format;
  const bool cut = !open_.packets.empty() && (new_run || should_cut(packet));
  if (cut) close_segment(packet);
  if (new_run) {
    ++open_.run;
    open_.origin = packet.decode_time;
  }
  if (open_.packets.empty()) open_.utc = utc;
  open_.packets.push_back(packet);
  open_.bytes += packet.bytes;
  newest_ = std::max(newest_, packet.time);
  return cut ? trim() : Segments();
}

void SegmentRing::add(const SoundPacket& packet) {
  if (open_.packets.empty() || open_.bytes > largest_segment) return;
  last_sound_ = packet;
  open_.sound.push_back(packet);
  open_.bytes += packet.bytes + sizeof packet;
}

Segments SegmentRing::clear() {
  last_sound_ = {};
  open_ = {.run = open_.run};
  newest_ = {};
  return std::exchange(segments_, {});
}

bool SegmentRing::should_cut(const Packet& packet) const {
  if (open_.bytes > largest_segment) return true;
  if (packet.time < newest_) return false;  // A reordered frame stays with those around it.
  const Duration length = packet.time - open_.start();
  if (length + (packet.time - newest_) >= overlong_segment) return true;  // The next frame would come too late.
  return packet.keyframe ? length >= shortest_segment || !open_.starts_with_keyframe() : length >= longest_segment;
}

void SegmentRing::close_segment(const Packet& next) {
  const auto heard = newest_ - last_sound_.time < longest_hush ? last_sound_.format : nullptr;
  const bool runs_on = !segments_.empty() && segments_.back()->run == open_.run;
  open_.sound_format = runs_on && !open_.starts_with_keyframe() ? segments_.back()->sound_format : heard;
  if (runs_on && open_.sound_format != segments_.back()->sound_format) ++open_.run;
  std::erase_if(open_.sound, [&](const SoundPacket& packet) { return packet.format != open_.sound_format; });
  open_.number = next_number_++;
  open_.end = std::max(next.time, newest_);
  open_.decode_end = next.decode_time;
  segments_.push_back(std::make_shared<Segment>(std::exchange(open_, {.run = open_.run, .origin = open_.origin})));
}

Segments SegmentRing::trim() {
  const MediaTime oldest_wanted = segments_.back()->end - keep;
  std::size_t bytes = 0;
  auto first = segments_.end();
  while (first != segments_.begin()) {
    const Segment& segment = **std::prev(first);
    bytes += segment.bytes;
    if (bytes > max_bytes && first != segments_.end()) break;
    --first;
    if (segment.starts_with_keyframe() && segment.start() <= oldest_wanted) break;
  }
  Segments dropped(segments_.begin(), first);
  segments_.erase(segments_.begin(), first);
  return dropped;
}

}  // namespace watchword::media
