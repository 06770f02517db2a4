#pragma once

#include <vector>

#include "sched/job.hpp"
#include "sched/ledger.hpp"

namespace watchword::sched {

struct Histogram {
  /// In seconds. The last bucket has no bound.
  static constexpr std::array bounds{0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25,
                                     0.5,   1.0,    2.5,   5.0,  10.0,  30.0, 60.0};

  void add(Seconds time) {
    std::size_t bucket = 0;
    while (bucket < bounds.size() && time.count() > bounds[bucket]) ++bucket;
    ++counts[bucket];
    sum += time;
  }

  std::array<std::uint64_t, bounds.size() + 1> counts{};
  Seconds sum{};
};

/// A change in a pool's number of threads. Steps that follow closely for one reason count as one.
struct Decision {
  enum class Reason { cores_free, workers_blocked, queue_filling, idle, cores_needed, resized };

  static constexpr std::array<std::string_view, 6> reason_names{"cores_free", "workers_blocked", "queue_filling",
                                                                "idle",       "cores_needed",    "resized"};

  Clock::time_point time;
  int from = 0;
  int to = 0;
  Reason reason = Reason::resized;
};

/// A pool at one moment.
struct Load {
  int threads = 0;
  int core_threads = 0;
  int max_threads = 0;
  int busy = 0;
  std::size_t queue_length = 0;
  std::size_t queue_bytes = 0;
  double fullness = 0;       ///< Of the bound that is nearest, from 0 to 1.
  Seconds mean_job_time{};   ///< Of the recent ones.
  Seconds predicted_wait{};  ///< For a job that goes last.
  Seconds busy_time{};       ///< Of all threads, so far.
  Counts counts;
  std::vector<Decision> decisions;  ///< The last few, oldest first.

  // By priority.
  std::array<Histogram, priority_names.size()> waits;
  std::array<Histogram, priority_names.size()> runs;
};

}  // namespace watchword::sched
