#pragma once

#include <deque>
#include <memory>
#include <vector>

#include "media/packet.hpp"

namespace watchword::media {

/// A stretch of packets that a player fetches as one piece.
struct Segment {
  std::int64_t number = 0;
  std::int64_t run = 0;  ///< Segments of one run share a format and follow on without a break.
  MediaTime origin;      ///< Of the run.
  UtcTime utc;           ///< When the first packet is shown.
  std::vector<Packet> packets;
  std::size_t bytes = 0;
  MediaTime end;                                    ///< When the packet that follows is shown.
  MediaTime decode_end;                             ///< When it is decoded.
  std::shared_ptr<const SoundFormat> sound_format;  ///< Of the run. Null if that is silent.
  std::vector<SoundPacket> sound;                   ///< As the camera sent it.

  MediaTime start() const { return packets.front().time; }
  Duration duration() const { return end - start(); }
  bool starts_with_keyframe() const { return packets.front().keyframe; }
};

using Segments = std::deque<std::shared_ptr<const Segment>>;

/// The last seconds of a stream, cut into segments. It holds whole GOPs back to `keep`, and past `max_bytes` it drops
/// the oldest segments. One caller at a time.
class SegmentRing {
 public:
  /// RFC 8216 wants a segment to outlast its place in the playlist by its own length and the playlist's.
  static constexpr Duration keep = std::chrono::seconds(20);
  static constexpr std::size_t max_bytes = std::size_t{48} << 20;

  /// Numbers only ever rise, so a player never takes a new segment for one that it has.
  explicit SegmentRing(std::int64_t first_number) : next_number_(first_number) {}

  /// `utc` is when the packet is shown. Gives the segments dropped, so that the caller chooses where they are freed.
  Segments add(const Packet& packet, UtcTime utc);

  /// Where sound begins, ends or changes its format, the next keyframe starts a new run.
  void add(const SoundPacket& packet);

  /// Forgets everything. The next packet starts a new run.
  Segments clear();

  const Segments& segments() const { return segments_; }

 private:
  bool should_cut(const Packet& packet) const;
  void close_segment(const Packet& next);
  Segments trim();

  Segments segments_;
  Segment open_;
  MediaTime newest_;
  SoundPacket last_sound_;
  std::int64_t next_number_;
};

}  // namespace watchword::media
