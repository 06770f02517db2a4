#include "vision/track/rest.hpp"

namespace watchword::vision {
namespace {

constexpr Duration quiet_check_interval = std::chrono::milliseconds(250);
constexpr float intact_likeness = 0.8F;
constexpr float unchanged_likeness = 0.93F;

}  // namespace

void Rest::check(const media::Frame& frame, bool stirred, bool passed) {
  if (!stirred && frame.time > checked_ && frame.time - checked_ < quiet_check_interval) return;
  const Pattern pattern = pattern_of(frame, box_);
  const float similarity = likeness(pattern, pattern_);
  checked_ = frame.time;
  intact_ = similarity > intact_likeness;
  if (intact_) last_intact_ = frame.time;
  absorbed_ = absorbed_ || !stirred;
  if (passed) return;
  // A faint thing on a busy background can leave with its pattern nearly intact.
  if (stirred && similarity < unchanged_likeness) confirmed_ = false;
  if (!stirred && intact_) pattern_ = pattern;  // Daylight shifts over the hours.
}

void Rest::confirm(const Box& box, const Pattern& pattern) {
  confirmed_ = true;
  if (intact_) return;
  box_ = box;
  pattern_ = pattern;
}

}  // namespace watchword::vision
