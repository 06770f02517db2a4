#include "sched/controller.hpp"

#include <algorithm>
#include <cmath>

namespace watchword::sched {

using namespace std::chrono_literals;

int Controller::observe(const Sample& sample, Clock::time_point now) {
  if (!last_) slack_since_ = now;
  busy_ += (sample.busy - busy_) * (last_ ? std::min(1.0, Seconds(now - *last_).count()) : 1.0);
  last_ = now;

  // Low CPU use says that more threads would help only if those that there are have been at work.
  const bool all_busy = sample.busy >= 0.9 * sample.threads;
  const bool stalled = sample.stalled > std::max<Seconds>(1s, 10 * sample.mean_job_time);
  const auto settled = [&](Seconds time) { return now - std::chrono::ceil<Clock::duration>(time) >= grown_; };
  if (all_busy && (sample.fullness >= 0.9 || stalled) && sample.cpu < 0.85) {
    if (settled(200ms)) grow(std::max(2 * core_, sample.threads + 1), now);
  } else if (all_busy && sample.fullness > 0.5 && sample.cpu < 0.7 && sample.load < 2) {
    // The last step must have had time to show.
    if (settled(std::clamp<Seconds>(2 * sample.mean_job_time, 1s, 10s))) grow(std::max(core_ + 1, sample.threads), now);
  } else {
    shrink_if_slack(busy_, now);
  }
  return core_;
}

void Controller::grow(int wanted, Clock::time_point now) {
  core_ = std::min(wanted, most_);
  grown_ = slack_since_ = now;
  slack_peak_ = 0;
}

void Controller::shrink_if_slack(double busy, Clock::time_point now) {
  const bool slack = busy < 0.6 * core_;
  slack_peak_ = std::max(slack_peak_, busy);
  if (slack && now - slack_since_ < shrink_after) return;
  // What is left carries the busiest second with room to spare, so that it need not grow again.
  if (slack) core_ = std::clamp(static_cast<int>(std::ceil(slack_peak_ / 0.8)), least_, core_);
  slack_since_ = now;
  slack_peak_ = 0;
}

}  // namespace watchword::sched
