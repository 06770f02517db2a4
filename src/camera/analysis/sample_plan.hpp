#pragma once

#include <algorithm>
#include <cmath>
#include <optional>

#include "media/packet.hpp"

namespace watchword::camera {

/// Chooses the packets of an idle camera that are decoded as samples. One caller at a time.
class SamplePlan {
 public:
  /// A thing that is in view for this long is in a sample.
  static constexpr Duration interval = std::chrono::milliseconds(400);

  /// Sees every packet, from a keyframe on.
  bool takes(const media::Packet& packet) {
    // A picture that is shown before one that has come already says little of its own.
    if (packet.time <= newest_ && !packet.keyframe) return false;
    newest_ = packet.time;
    const bool stands_alone = std::exchange(after_keyframe_, packet.keyframe) && packet.keyframe;
    const bool is_due = !taken_ || packet.time - *taken_ >= interval - interval / 20;
    const bool is_telling = packet.keyframe ? !stands_alone : is_unusually_large(static_cast<double>(packet.bytes));
    if (is_due || is_telling) taken_ = packet.time;
    return is_due || is_telling;
  }

 private:
  /// A usual size proves nothing: at a fixed bit rate, a car may take fewer bytes than the noise that it covers.
  bool is_unusually_large(double bytes) {
    const double limit = 2 * usual_bytes_.value_or(bytes) + 20;
    usual_bytes_ = std::lerp(usual_bytes_.value_or(bytes), std::min(bytes, limit), 0.2);
    return bytes > limit;
  }

  MediaTime newest_;
  std::optional<MediaTime> taken_;
  std::optional<double> usual_bytes_;
  bool after_keyframe_ = false;
};

}  // namespace watchword::camera
