#include "media/sound_clock.hpp"

#include <algorithm>
#include <utility>

namespace watchword::media {

using namespace std::chrono_literals;

Duration SoundClock::add(Duration gap, Duration length, MonoTime arrival) {
  if (end_ == 0s) {
    origin_ = gained_origin_ = gained_at_ = last_arrival_ = watched_since_ = arrival;
    end_ = length;
    return 0s;
  }
  const bool anchored = is_anchored(arrival);
  // No more can be missing than the time that has passed. The rest is a step of the stream's clock.
  if (anchored) gap = std::clamp<Duration>(std::chrono::floor<Duration>(arrival - locate(end_)), 0s, gap);
  end_ += gap + length;
  if (anchored) {
    follow(length, arrival);
  } else {
    origin_ = std::min<MonoTime>(origin_, arrival - end_);
    if (origin_ < gained_origin_ - 250ms) std::tie(gained_origin_, gained_at_) = std::pair(origin_, arrival);
  }
  last_arrival_ = arrival;
  return end_ - length;
}

bool SoundClock::is_anchored(MonoTime now) {
  constexpr Duration longest_burst = 1min;
  anchored_ = anchored_ || (end_ > 0s && (!live_ || end_ > longest_burst || now - gained_at_ > 1s));
  return anchored_;
}

void SoundClock::follow(Duration length, MonoTime arrival) {
  constexpr Duration watch = 30s;
  const auto lag = std::chrono::floor<Duration>(arrival - locate(end_ - length));
  // The stream's clock is fast, or the anchor was late.
  if (live_ && lag < 0s) origin_ -= length / 200;
  least_lag_ = std::min(least_lag_, lag);
  longest_wait_ = std::max(longest_wait_, std::chrono::floor<Duration>(arrival - last_arrival_));
  if (arrival - watched_since_ < watch) return;
  // It stays further behind than its bursts explain, so its clock is slow, or sound was lost that left no trace.
  if (least_lag_ > longest_wait_ + 1s) origin_ += least_lag_;
  watched_since_ = arrival;
  least_lag_ = Duration::max();
  longest_wait_ = 0s;
}

}  // namespace watchword::media
