#pragma once

#include <optional>
#include <queue>
#include <vector>

#include "base/time.hpp"

namespace watchword::media {

/// Turns a file's timestamps, taken in the order shown, into a time that starts at zero and always rises.
class FileClock {
 public:
  /// With `may_jump`, a long step forward is the clock's doing and not a pause in the footage.
  explicit FileClock(bool may_jump) : may_jump_(may_jump) {}

  Duration advance(std::optional<Duration> timestamp);

 private:
  bool may_jump_;
  std::optional<Duration> last_timestamp_;
  std::optional<Duration> elapsed_;
  Duration step_ = std::chrono::milliseconds(40);
};

/// Places a live stream's packets, taken in decoding order, on the host's monotonic clock. The camera's timestamps give
/// the spacing; arrival gives the anchor, and takes over wherever the timestamps make no sense.
class Timeline {
 public:
  struct Times {
    MediaTime shown;
    MediaTime decoded;  ///< Rises strictly, and is never after `shown`.
  };

  Times place(std::optional<Duration> timestamp, MonoTime arrival);

  /// Call it first, where the depth is known. Otherwise it is learnt from the first frames, which are shown late.
  void expect_reordering(int frames);

  /// The next timestamp has nothing to do with the last, as when a file starts again.
  void restart() { newest_timestamp_.reset(); }

  /// Where a timestamp of the same clock, such as the sound's, falls now.
  std::optional<MediaTime> locate(Duration timestamp) const;

 private:
  MediaTime show_time(std::optional<Duration> timestamp, MediaTime arrival);
  Duration correction(Duration lag, Duration step, MediaTime arrival);
  Times with_decode_time(MediaTime shown);

  /// After a stall, the packets that waited come in a burst, and their arrival says nothing of when they were taken.
  struct Backlog {
    MediaTime checked;
    Duration lag;  ///< Then.
  };
  std::optional<Backlog> backlog_;

  std::optional<Duration> newest_timestamp_;
  std::optional<MediaTime> newest_shown_;
  MediaTime last_arrival_;

  std::size_t reorder_depth_ = 0;
  std::priority_queue<MediaTime, std::vector<MediaTime>, std::greater<>> undecoded_;
  std::optional<MediaTime> last_decoded_;
};

/// Places a live stream's sound beside its video, as the camera's timestamps say. Where the two clocks plainly have
/// nothing to do with each other, arrival decides.
class SoundTimeline {
 public:
  /// `length` is how long the packet plays. The result rises strictly.
  MediaTime place(std::optional<Duration> timestamp, Duration length, MonoTime arrival, const Timeline& video);

 private:
  Timeline by_arrival_;
  std::optional<Duration> next_timestamp_;
  bool follows_video_ = false;
  MediaTime last_;
};

}  // namespace watchword::media
