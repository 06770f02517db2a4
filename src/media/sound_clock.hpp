#pragma once

#include "base/time.hpp"

namespace watchword::media {

/// Places sound that comes in bursts on the host's clock. The stream's own clock gives the spacing. A server begins
/// with some seconds of the past, so the anchor is the end of that first burst, which is the nearest to the present.
class SoundClock {
 public:
  /// A recording has no present: it is placed from its first piece on.
  explicit SoundClock(bool live) : live_(live) {}

  /// Takes the next piece, which follows `gap` of missing sound. Gives where it starts on the stream's clock.
  Duration add(Duration gap, Duration length, MonoTime arrival);

  /// Until then, locate() may still change much.
  bool is_anchored(MonoTime now);

  /// It may be in the future, and the caller should then wait.
  MonoTime locate(Duration position) const { return origin_ + position; }

 private:
  void follow(Duration length, MonoTime arrival);

  bool live_;
  bool anchored_ = false;
  Duration end_{};
  MonoTime origin_;
  MonoTime last_arrival_;

  /// Of the last gain, while there is no anchor.
  MonoTime gained_at_;
  MonoTime gained_origin_;

  /// Of the stretch of time that is being watched for lost sound.
  MonoTime watched_since_;
  Duration least_lag_ = Duration::max();
  Duration longest_wait_{};
};

}  // namespace watchword::media
