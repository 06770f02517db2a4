#pragma once

#include <functional>
#include <mutex>
#include <vector>

#include "base/error.hpp"
#include "camera/stream/live_sound.hpp"
#include "media/segment_ring.hpp"

namespace watchword::camera {

/// Serves the viewed stream's last seconds as HLS. Packets are kept as they came, and remuxed only when a player
/// asks. Safe on any thread.
class LiveStream {
 public:
  /// It must not wait.
  using PlaylistCallback = std::function<void(const Result<std::string>&)>;

  static constexpr std::size_t max_waiting = 256;

  LiveStream();

  /// A connection is being made, so players may wait for it.
  void expect();

  void add(const media::Packet& packet);

  /// Sound that cannot be decoded is left out.
  void add(const media::SoundPacket& packet);

  /// Forgets the video so far. Players wait for what comes next.
  void restart();

  /// Whether a player has asked for the playlist lately.
  bool is_watched() const;

  /// The stream has ended.
  void clear();

  /// Answers at once, or when the first segment is whole.
  void playlist(PlaylistCallback answer);

  Result<std::string> header(std::int64_t run) const;
  Result<std::string> segment(std::int64_t number) const;

  /// Null while no video comes.
  std::shared_ptr<const media::VideoFormat> format() const;

 private:
  void answer_waiting();
  std::shared_ptr<const media::Segment> find(std::int64_t media::Segment::* field, std::int64_t value) const;

  mutable std::mutex mutex_;
  bool live_ = false;
  std::optional<MonoTime> last_asked_;
  std::shared_ptr<const media::VideoFormat> format_;
  media::SegmentRing ring_;
  std::vector<PlaylistCallback> waiting_;
  std::shared_ptr<const media::SoundFormat> tried_sound_;
  bool sound_is_usable_ = false;
  mutable LiveSound sound_;
};

}  // namespace watchword::camera
