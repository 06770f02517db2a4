#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <optional>
#include <string_view>

#include "base/time.hpp"

namespace watchword::camera {

/// What the server gives up under pressure. Each step includes those before it.
enum class Step { none, sweeps, previews, detection_rate, low_priority_speech, quiet_cameras };

inline constexpr std::array<std::string_view, 6> step_names{
    "none", "sweeps", "previews", "detection_rate", "low_priority_speech", "quiet_cameras"};

/// What all cameras tell of how they keep up, and what they are told to give up. Safe on any thread.
struct Pressure {
  std::atomic<std::uint64_t> frames = 0;
  std::atomic<std::uint64_t> frames_lost = 0;  ///< For want of a worker, and not by a step.
  std::atomic<std::uint64_t> searches = 0;     ///< Of regions.
  std::atomic<std::uint64_t> searches_lost = 0;
  std::atomic<Step> step = Step::none;
};

/// Lets one kind of work through only now and then from a certain step on. One caller at a time.
class StepThrottle {
 public:
  StepThrottle(Step from, Duration interval) : from_(from), interval_(interval) {}

  bool allows(Step step, MediaTime now) {
    if (step >= from_ && last_ && now - *last_ < interval_) return false;
    last_ = now;
    return true;
  }

 private:
  Step from_;
  Duration interval_;
  std::optional<MediaTime> last_;
};

}  // namespace watchword::camera
