#pragma once

#include <deque>

#include "base/time.hpp"

namespace watchword::camera {

/// Measures frames a second over the last few seconds, since the rate that a camera declares is often false.
class FrameRate {
 public:
  void add(MediaTime time) {
    times_.push_back(time);
    while (times_.size() > max_samples || (times_.size() > 2 && time - times_.front() > window)) times_.pop_front();
  }

  double per_second() const {
    if (times_.size() < 2) return 0;
    return static_cast<double>(times_.size() - 1) / to_seconds(times_.back() - times_.front());
  }

 private:
  static constexpr Duration window = std::chrono::seconds(4);
  static constexpr std::size_t max_samples = 512;

  std::deque<MediaTime> times_;
};

}  // namespace watchword::camera
