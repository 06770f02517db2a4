#include "sched/ladder.hpp"

#include <algorithm>
#include <utility>

namespace watchword::sched {

int Ladder::observe(Pressure pressure, Clock::time_point now) {
  const Clock::time_point before = std::exchange(last_, now).value_or(now);
  if (std::exchange(pressure_, pressure) != pressure) since_ = before;
  if (pressure == Pressure::high && step_ < top_ && now - since_ >= climb_after) {
    if (descended_ && now - *descended_ < 2 * calm_needed_) calm_needed_ = std::min(2 * calm_needed_, longest_calm);
    descended_.reset();
    ++step_;
    since_ = now;
  } else if (pressure == Pressure::calm && now - since_ >= calm_needed_) {
    // The step before this one has held.
    if (descended_) calm_needed_ = shortest_calm;
    if (step_ > 0) descended_ = now;
    step_ = std::max(0, step_ - 1);
    since_ = now;
  }
  return step_;
}

}  // namespace watchword::sched
