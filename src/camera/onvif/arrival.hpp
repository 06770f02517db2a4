#pragma once

#include "base/time.hpp"
#include "camera/onvif/move.hpp"

namespace watchword::onvif {

/// Decides from a camera's reports when it has come to rest. Cameras may report nothing, always the same place, or
/// always that they move, so a position that changes is believed first, then the word "moving", then the clock.
class Arrival {
 public:
  static constexpr std::chrono::milliseconds rest{700};  ///< With no sign of movement for this long, it is there.
  static constexpr std::chrono::seconds slowest_report{2};
  static constexpr std::chrono::seconds blind_travel{4};
  static constexpr std::chrono::seconds longest_travel{20};

  /// `braking` is for a camera that was told to stop, and so has nowhere to go.
  Arrival(MonoTime now, bool braking)
      : latest_(now + (braking ? blind_travel : longest_travel)), due_(now + (braking ? rest : blind_travel)) {}

  void take(const Status& status, MonoTime now) {
    const bool shifted = position_ && *position_ != status.position;
    position_ = status.position;
    if (shifted) shifted_ = now;
    const bool stuck = shifted_ && now - *shifted_ > slowest_report;
    if (shifted || (status.moving && !stuck)) due_ = now + rest;
  }

  bool has_arrived(MonoTime now) const { return now >= std::min(due_, latest_); }

 private:
  MonoTime latest_;
  MonoTime due_;
  std::optional<Axes> position_;
  std::optional<MonoTime> shifted_;
};

}  // namespace watchword::onvif
