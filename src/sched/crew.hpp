#pragma once

#include <vector>

#include "sched/controller.hpp"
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

  /// How many more to start, with that many jobs ready to run.
  int shortfall(std::size_t ready) const;
  void hire() { ++threads_; }
  void dismiss() { --threads_; }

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
  Seconds busy_time(Clock::time_point now) const { return busy_time_ + busy_ * Seconds(now - changed_); }

 private:
  void change_busy(int by, Clock::time_point now);

  const int most_;
  const Clock::duration keep_alive_;
  std::optional<Controller> controller_;
  int core_;
  int room_ = 1;  ///< How many threads the cores had room for when last seen.
  int threads_ = 0;
  int busy_ = 0;
  std::vector<Worker*> sleepers_;

  Clock::time_point changed_;
  Seconds busy_time_{};
  std::optional<Clock::time_point> observed_;
  Seconds observed_busy_time_{};
};

}  // namespace watchword::sched
