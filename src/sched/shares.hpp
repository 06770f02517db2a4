#pragma once

#include "sched/job.hpp"

namespace watchword::sched {

/// Guarantees each of two parties a share of the CPU time that they get between them, by saying when one must wait
/// for the other. Neither waits while the other has what it wants. It has no clock or threads. One caller at a time.
class Shares {
 public:
  /// CPU time since the last call.
  struct Use {
    Seconds got{};
    Seconds wanted{};  ///< What it could have used.
  };

  /// What a party is asked to give up for now.
  enum class Yield { nothing, optional_work, everything };

  /// Fractions whose sum is at most 1.
  explicit Shares(std::array<double, 2> guaranteed) : guaranteed_(guaranteed) {}

  std::array<Yield, 2> observe(const std::array<Use, 2>& uses, Seconds elapsed);

 private:
  std::array<double, 2> guaranteed_;
  std::array<Seconds, 2> owed_{};
};

}  // namespace watchword::sched
