#pragma once

#include "sched/job.hpp"

namespace watchword::sched {

/// Sets the number of core threads by feedback. It has no clock or threads. One caller at a time.
class Controller {
 public:
  /// Since the one before.
  struct Sample {
    double fullness = 0;  ///< Of the queue, from 0 to 1.
    int threads = 0;
    double busy = 0;  ///< The mean number of threads.
    Seconds mean_job_time{};
    Seconds stalled{};  ///< How long work has waited with no job ending.
    double cpu = 0;     ///< Of the usable cores, from 0 to 1.
    double load = 0;    ///< The load average, for each of the machine's cores.
  };

  static constexpr Clock::duration shrink_after = std::chrono::seconds(30);

  Controller(int least, int most) : least_(least), most_(most), core_(least) {}

  /// Gives the new number.
  int observe(const Sample& sample, Clock::time_point now);

 private:
  void grow(int wanted, Clock::time_point now);
  void shrink_if_slack(double busy, Clock::time_point now);

  int least_;
  int most_;
  int core_;
  Clock::time_point grown_ = Clock::time_point::min();
  std::optional<Clock::time_point> last_;
  double busy_ = 0;  ///< Over about a second.
  Clock::time_point slack_since_;
  double slack_peak_ = 0;
};

}  // namespace watchword::sched
