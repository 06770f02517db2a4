#pragma once

#include <algorithm>
#include <vector>

#include "sched/controller.hpp"
#include "sched/load.hpp"
#include "sched/machine.hpp"
#include "sched/rules.hpp"

namespace watchword::sched {

/// What the crew knows of one thread.
struct Worker {
  bool asleep = false;
  std::optional<Clock::time_point> idle_since;
};

/// Decides when workers start, wake, sleep and retire. It has no clock or threads. One caller at a time.
class Crew {
 public:
  explicit Crew(const Rules& rules);

  /// The controller starts afresh. Wake every worker afterwards, so that those in excess can retire.
  void resize(const Sizing& sizing);

  /// How many more to start, with that many jobs waiting.
  int shortfall(std::size_t waiting) const;
  void hire(Clock::time_point now);
  void dismiss() { --threads_; }

  /// For a worker between two jobs. True if it has been dismissed, though there may be work.
  bool retire_excess(Clock::time_point now);

  /// Whether observe() could change anything.
  bool needs_observing(std::size_t waiting) const;

  /// Null if enough are awake. It is the last to have slept, so that those that are not needed stay idle and retire.
  Worker* wake_for(std::size_t ready);

  void begin_job(Worker& worker, Clock::time_point now);
  void end_job(Clock::time_point now);

  /// For a worker that finds nothing to do: until when it sleeps, or empty if it has been dismissed.
  std::optional<Clock::time_point> rest(Worker& worker, Clock::time_point now);

  /// For a worker whose sleep has run out.
  void wake(Worker& worker);

  /// Fills in the rest of `sample`.
  void observe(const MachineUse& machine, Controller::Sample sample, Clock::time_point now);

  int threads() const { return threads_; }
  int core() const { return core_; }
  int busy() const { return busy_; }
  int idle() const { return threads_ - busy_; }
  /// The threads that take any job.
  int width() const { return std::max(1, threads_ - sizing_.express_threads); }
  const std::vector<Decision>& decisions() const { return decisions_; }
  Seconds busy_time(Clock::time_point now) const { return busy_time_ + busy_ * Seconds(now - changed_); }

 private:
  using Reason = Decision::Reason;

  void change_busy(int by, Clock::time_point now);
  void change_threads(int by, Reason reason, Clock::time_point now);
  void watch_for_crowding(const MachineUse& machine, Clock::time_point now);

  const bool cpu_bound_;
  Sizing sizing_;
  std::optional<Controller> controller_;
  int core_;
  std::optional<Reason> core_reason_;  ///< Why `core_` is not what it was at the start.
  int room_ = 1;                       ///< The width that the cores had room for when last seen.
  Reason room_reason_ = Reason::cores_free;
  std::optional<Clock::time_point> crowded_since_;
  bool gives_way_ = false;
  std::vector<Decision> decisions_;
  int threads_ = 0;
  int busy_ = 0;
  std::vector<Worker*> sleepers_;

  Clock::time_point changed_;
  Seconds busy_time_{};
  std::optional<Clock::time_point> observed_;
  Seconds observed_busy_time_{};
};

}  // namespace watchword::sched
