#pragma once

#include <utility>

#include "sched/capacity.hpp"
#include "sched/cpu_time.hpp"
#include "sched/crew.hpp"
#include "sched/load.hpp"
#include "sched/queue.hpp"

namespace watchword::sched {

/// All that a pool decides: admission, order, expiry and the ledger. It has no clock or threads. One caller at a time.
/// Jobs that leave without running are moved to `dropped`, for the caller to answer.
class Dispatcher {
 public:
  explicit Dispatcher(const Rules& rules);

  /// What offer() would say.
  std::optional<Failure> forecast(const JobOptions& job, Eviction eviction, Clock::time_point now);

  /// Takes the one job in `newcomer`, or says why not. That is no refusal until count_refusal().
  std::optional<Failure> offer(Jobs& newcomer, Eviction eviction, Clock::time_point now, Jobs& dropped);
  void count_refusal();

  /// Accepts the one job in `newcomer` for its submitter to run, unless even that would be too late.
  bool begin_on_caller(Jobs& newcomer, Clock::time_point now);

  /// Call expire() first. Empty if no job is ready.
  std::optional<Jobs::iterator> take(Worker& worker, Clock::time_point now);
  void finish(Jobs::iterator job, Job::Ending ending, bool on_worker, Clock::time_point now, Jobs& finished,
              const CpuTime& cpu = {});

  void cancel(Jobs::iterator job, Jobs& dropped);
  /// With Rules::cpu_bound, also drops the jobs that can no longer meet their deadlines.
  void expire(Clock::time_point now, Jobs& dropped);
  void discard_all(Jobs& dropped);

  /// Of the running jobs whose deadline is at or before `time`.
  std::vector<std::stop_source> overdue(Clock::time_point time) const;
  /// The first after `now` of any job's, or of a waiting one's at any time.
  Clock::time_point next_deadline(Clock::time_point now) const;

  void observe(const MachineUse& machine, Clock::time_point now);
  /// With Rules::cpu_bound, every Capacity::interval. `workers_cpu` is their total so far. Call expire() after it.
  void observe_cores(const MachineUse& machine, Seconds workers_cpu, Clock::time_point now);

  void resize(const Sizing& sizing);
  void hold(bool held) { held_ = held; }
  void close() { closed_ = true; }

  bool closed() const { return closed_; }
  bool idle() const { return queue_.count() == 0 && running_.empty(); }
  /// How many jobs may begin. Express jobs count as one, so ask again after take().
  std::size_t ready() const;
  /// How many could begin if there were workers for them.
  std::size_t waiting() const { return held_ && !closed_ ? 0 : queue_.count(); }
  const Rules& rules() const { return rules_; }
  Seconds predict(const Amount& work) const { return model_.time(work); }
  Crew& crew() { return crew_; }
  Load load(Clock::time_point now) const;

 private:
  struct Occupancy {
    std::size_t jobs;
    std::size_t bytes;
    Amount work;
  };

  struct CoreTotals {
    Clock::time_point time;
    Seconds cpu;
    Seconds busy;
  };

  Occupancy occupancy(const JobOptions& job) const {
    return {queue_.count(), queue_.bytes(), queue_.work_in_turns_with(job.owner)};
  }
  std::optional<Cause> passed_bound(const Occupancy& waiting, const JobOptions& job) const;
  std::optional<Cause> obstacle(const JobOptions& job, Clock::time_point now) const;
  std::vector<Jobs::iterator> victims(const JobOptions& job, Eviction eviction);
  Queue::Place locate(const JobOptions& job, Clock::time_point now) const;
  double fullness() const;
  int width() const { return crew_.width(); }
  bool only_express_is_free() const { return rules_.express_threads > 0 && crew_.busy() >= width(); }
  bool may_go_express(const Job& job) const;
  void begin(Job& job, Clock::time_point now);
  void drop(Jobs::iterator job, Cause cause, Jobs& dropped);

  // In dispatcher_timing.cpp. A job with no `ahead` does not queue.
  bool has_worker_for(std::size_t place) const { return std::cmp_less(place, crew_.idle() - rules_.express_threads); }
  /// How much of a core each of that many workers gets.
  double speed(int workers, Seconds horizon) const;
  Seconds time_to_clear(const Amount& ahead, double pace, Clock::time_point now) const;
  Seconds wait_behind(const Amount& ahead, Clock::time_point now) const;
  bool on_time(const JobOptions& job, const std::optional<Amount>& ahead, Clock::time_point now) const;
  double idle_discount(double least, Clock::time_point now) const;
  Seconds safe_cost(const JobOptions& job, int workers) const;
  double later_units(const JobOptions& job, const Amount& ahead) const;
  bool fits_cores(const JobOptions& job, const std::optional<Amount>& ahead, Clock::time_point now) const;
  bool can_still_make_it(const JobOptions& job, const Amount& ahead, bool waits, Clock::time_point now) const;
  void review(Clock::time_point now, Jobs& dropped);
  void learn(const JobOptions& job, Seconds took, const CpuTime& cpu);

  Rules rules_;
  Crew crew_;
  CostModel model_;  ///< Of CPU time if the jobs are CPU-bound, and else of wall time.
  Queue queue_;
  Jobs running_;
  bool held_ = false;
  bool closed_ = false;
  Clock::time_point progressed_;  ///< When a job last began or ended.
  Load totals_;

  // For CPU-bound jobs.
  std::optional<Capacity> capacity_;
  std::optional<CoreTotals> observed_;
  Seconds unqueued_cpu_{};  ///< Of urgent jobs with a stated cost, since the last observation.
  double speedup_ = 1;      ///< That recent jobs had from their helpers.
  bool review_due_ = false;
};

}  // namespace watchword::sched
