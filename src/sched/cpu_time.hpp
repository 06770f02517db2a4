#pragma once

#include <ctime>

#include "sched/job.hpp"

namespace watchword::sched {

/// What one job used.
struct CpuTime {
  Seconds own{};  ///< On its worker.
  Seconds helpers{};
};

/// A thread's CPU time so far.
Seconds read_cpu_clock(clockid_t clock = CLOCK_THREAD_CPUTIME_ID);

/// For a job that shares its work with threads of its own: on the job's thread, adds their CPU time to its cost.
void add_helper_time(Seconds time);

/// What the calling thread has added since the last call.
Seconds take_helper_time();

}  // namespace watchword::sched
