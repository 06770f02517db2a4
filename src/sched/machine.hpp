#pragma once

#include "sched/job.hpp"

namespace watchword::sched {

struct MachineUse {
  double cores = 1;  ///< That this process may use; a quota can make it a fraction.
  double cpu = 0;    ///< How much of them is taken, by this process or by others, from 0 to 1.
  double load = 0;   ///< The load average, for each of the machine's cores.

  // In cores, out of `cores`.
  double own = 0;          ///< Used by this process.
  double others = 0;       ///< Taken by other programs, interrupts and the hypervisor.
  double others_nice = 0;  ///< At least this much of that ran at a lowered priority.

  std::optional<double> workers;  ///< The part of `own` that one pool used, where that pool has filled it in.
};

/// One caller at a time.
class MachineSensor {
 public:
  MachineSensor() { read(); }

  /// Since the last call.
  MachineUse read();

 private:
  double cores_ = 0;
  Clock::time_point cores_read_;
  Clock::time_point time_;
  Seconds own_{};
  double ticks_ = 0;
  double idle_ticks_ = 0;
  double nice_ticks_ = 0;
};

}  // namespace watchword::sched
