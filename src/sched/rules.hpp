#pragma once

#include <limits>

#include "sched/cores.hpp"
#include "sched/job.hpp"

namespace watchword::sched {

/// The rules that may change while a pool runs. Each means what it does in Rules.
struct Sizing {
  int core_threads = 1;
  int max_threads = core_threads;
  int express_threads = 0;
  std::size_t max_jobs = 1024;
  Clock::duration keep_alive = std::chrono::seconds(5);

  bool operator==(const Sizing&) const = default;
};

/// How a pool orders its jobs, how many it takes, and how many threads it has.
struct Rules {
  Sizing sizing() const { return {core_threads, max_threads, express_threads, max_jobs, keep_alive}; }

  void resize(const Sizing& sizing) {
    core_threads = sizing.core_threads;
    max_threads = sizing.max_threads;
    express_threads = sizing.express_threads;
    max_jobs = sizing.max_jobs;
    keep_alive = sizing.keep_alive;
  }

  /// Threads past the core ones are started while work waits and cores are free.
  int core_threads = usable_cores();
  int max_threads = core_threads;
  Clock::duration keep_alive = std::chrono::seconds(5);

  /// Lets feedback raise the number of core threads up to max_threads, and lower it back.
  bool controller = false;

  // Of the jobs that wait.
  std::size_t max_jobs = 1024;
  std::size_t max_bytes = std::numeric_limits<std::size_t>::max();
  Seconds max_wait = Seconds::max();  ///< Their predicted time, shared among the threads.

  /// A job that has waited this long counts as one priority higher, so none starves.
  Clock::duration ageing = std::chrono::seconds(2);

  /// Above zero, a job counts as having come later by this many times its predicted cost, but by at most half of
  /// `ageing`. Cheap jobs then pass dear ones.
  double favour_cheap = 0;

  /// This many of the core threads take only jobs that are much cheaper than one that runs. The kernel then shares the
  /// cores between the two, so a short job need not wait for the end of a long one.
  int express_threads = 0;

  /// For jobs that only compute. They are priced in CPU time and admitted by the cores that are to be had, and one
  /// that can no longer meet its deadline is dropped as soon as that shows.
  bool cpu_bound = false;

  /// What a unit is taken to cost until a job has run.
  Seconds unit_guess{};
};

}  // namespace watchword::sched
