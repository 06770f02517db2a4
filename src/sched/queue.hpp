#pragma once

#include <functional>
#include <list>
#include <map>

#include "sched/cost_model.hpp"

namespace watchword::sched {

struct Job;

/// Jobs move between lists by splicing, so that they are made and destroyed outside the pool's lock.
using Jobs = std::list<Job>;

/// A job inside a pool.
struct Job {
  /// A job that was asked to stop still gives a value, but its time says nothing of its size.
  enum class Ending { whole, stopped, failed };

  /// Called once. With no failure it runs the job. It gives the answer either way.
  using Body = std::move_only_function<Ending(const Failure*, std::stop_token) noexcept>;

  JobOptions options;
  Body body;
  std::stop_source stop{std::nostopstate};  ///< For a body that takes a token.
  std::unique_ptr<std::stop_callback<std::function<void()>>> on_cancel;

  Cause dropped_for = Cause::cancelled;
  bool waiting = false;
  bool found_pool_idle = false;  ///< It is given its chance, since the pool learns from it.
  Clock::time_point since;       ///< Of its waiting, and later of its running.
  Clock::time_point rank;        ///< The earliest runs first.
  std::multimap<Clock::time_point, Jobs::iterator>::iterator among_deadlines;
};

/// The jobs that wait, in the order in which they will run. One caller at a time.
class Queue {
 public:
  /// Where a job goes, and the work that then runs before it.
  struct Place {
    Jobs::const_iterator before;
    Clock::time_point rank;
    Amount ahead;
  };

  /// Whether `job` may be passed, so that this much work runs before it. `owed` says that it is another owner's turn.
  using CanWait = std::function<bool(const Job& job, const Amount& ahead, bool owed)>;

  /// A job passes those of its priority whose owners have more work ahead than its own has, or else that have a later
  /// rank, but none that it would make late.
  Place locate(const JobOptions& job, Clock::time_point rank, const Jobs& running, const CanWait& can_wait) const;

  /// The work that runs before the last of this owner's, if owners take turns.
  Amount work_in_turns_with(std::size_t owner) const;

  void insert(Jobs& from, const Place& place);
  void move(Jobs::iterator job, Jobs& to);

  using Filter = std::function<bool(const Job& job)>;

  bool has(const Filter& filter) const;

  /// Of those that pass the filter, if there is one. There must be such a job.
  Jobs::iterator first(const Filter& filter = {});

  /// As they will run.
  std::vector<Jobs::iterator> in_order();

  /// The jobs that may be evicted, up to that priority: the lowest first, and the oldest first within each.
  std::vector<Jobs::iterator> evictable(int highest_priority);

  Clock::time_point next_deadline() const { return deadlines_.empty() ? never : deadlines_.begin()->first; }
  Jobs::iterator first_to_expire() const { return deadlines_.begin()->second; }

  std::size_t count() const { return count_; }
  std::size_t bytes() const { return bytes_; }
  Amount work() const;

 private:
  struct Line {
    Jobs jobs;
    Amount work;
  };

  std::array<Line, priority_names.size()> lines_;
  std::multimap<Clock::time_point, Jobs::iterator> deadlines_;
  std::size_t count_ = 0;
  std::size_t bytes_ = 0;
};

}  // namespace watchword::sched
