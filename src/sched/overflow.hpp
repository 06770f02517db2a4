#pragma once

#include <functional>

#include "sched/job.hpp"

namespace watchword::sched {

/// A job that the pool is about to refuse, and what can still be done for it. Each way says whether it worked, and
/// does nothing after one that has.
class Overflow {
 public:
  virtual ~Overflow() = default;

  virtual const JobOptions& job() const = 0;
  virtual const Failure& why() const = 0;

  /// Offers it again as it is.
  virtual bool retry() = 0;

  /// Runs it on this thread, unless that is forbidden here or would be too late.
  virtual bool run_here() = 0;

  /// Evicts the oldest jobs of the lowest priority to make room, and none that is more important.
  virtual bool discard_oldest() = 0;

  /// The same, but only less important ones.
  virtual bool discard_lower() = 0;
};

/// Runs on the submitter's thread, outside the pool's lock. The job is refused unless it finds a way. An empty policy
/// refuses; &Overflow::run_here, &Overflow::discard_oldest and &Overflow::discard_lower are policies too.
using RejectPolicy = std::function<void(Overflow&)>;

/// Makes run_here() fail on the calling thread from now on. A network thread calls it first.
void forbid_caller_runs();

}  // namespace watchword::sched
