#pragma once

#include <deque>
#include <functional>

#include "sched/lane.hpp"

namespace watchword::speech {

/// Gives out the workers in turns, first come first served. An owner waits for at most one turn of each kind, which
/// bounds the queue and makes it round-robin. Only the clerk's thread calls it.
class Scheduler {
 public:
  /// A partial's turn is put off while any live one waits, since that may hold a final.
  enum class Kind { file, live, partial };

  /// Runs on a worker, and gives what then runs on the clerk's thread.
  using Step = std::move_only_function<sched::Executor::Turn() noexcept>;

  /// Runs on the clerk's thread once a worker is free, so that the step takes the newest input.
  using Begin = std::move_only_function<Step() noexcept>;

  Scheduler(sched::Executor& clerk, int threads);

  /// Does nothing if `owner` already waits for this kind of turn.
  void enqueue(const void* owner, Kind kind, Begin begin);
  void withdraw(const void* owner);

  /// Starts as many turns as there are free workers.
  void dispatch();

 private:
  struct Waiting {
    const void* owner;
    Kind kind;
    Begin begin;
  };

  sched::Executor& clerk_;
  int free_;
  std::deque<Waiting> queue_;
  sched::Lane workers_;
};

}  // namespace watchword::speech
