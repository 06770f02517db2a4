#include "media/segment_ring.hpp"

#include <algorithm>

namespace watchword::media {
namespace {

using namespace std::chrono_literals;

constexpr Duration shortest_segment = 900ms;

/// Longer GOPs are cut between keyframes, so that the delay of live view does not grow with them.
constexpr Duration longest_segment = 2050ms;
constexpr std::size_t largest_segment = SegmentRing::max_bytes / 4;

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

Segments SegmentRing::clear() {
  open_ = {.run = open_.run};
  newest_ = {};
  return std::exchange(segments_, {});
}

bool SegmentRing::should_cut(const Packet& packet) const {
  if (open_.bytes > largest_segment) return true;
  if (packet.time < newest_) return false;  // A reordered frame stays with those around it.
  const Duration length = packet.time - open_.start();
  return packet.keyframe ? length >= shortest_segment || !open_.starts_with_keyframe() : length >= longest_segment;
}

void SegmentRing::close_segment(const Packet& next) {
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
