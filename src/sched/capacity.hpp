#pragma once

#include <array>

#include "sched/machine.hpp"

namespace watchword::sched {

/// Forecasts how many cores a pool's workers can get, from what the rest of the machine has been using. It has no
/// clock or threads. One caller at a time.
///
/// A refusal cannot be taken back, but an admission can. So what is in doubt is settled in the workers' favour: a
/// client that sends a burst looks, for a moment, just like a program that has come to stay.
class Capacity {
 public:
  /// How often observe() is to be called, whether the workers are busy or not.
  static constexpr std::chrono::milliseconds interval{500};

  /// Means over one interval.
  struct Sample {
    MachineUse machine;
    double busy = 0;    ///< Workers that had a job.
    double got = 0;     ///< Cores that they got.
    double urgent = 0;  ///< Of those, the ones that went to work that will keep coming, and passes the queue.
  };

  Capacity();

  void observe(const Sample& sample);

  /// The mean number of cores from now until `horizon` from now.
  double over(Seconds horizon) const;

 private:
  static constexpr std::size_t memory = 60;

  void forecast(double cores);

  // In cores, newest first.
  std::array<double, memory> others_{};  ///< Taken by other programs, or by the hypervisor.
  std::array<double, memory> own_{};     ///< Taken by the rest of this process.

  double contested_ = 0;                  ///< What other programs kept when the workers last ran beside them.
  std::array<double, memory> forecasts_;  ///< For each number of intervals ahead.
};

}  // namespace watchword::sched
