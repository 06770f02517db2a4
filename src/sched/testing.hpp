#pragma once

#include <deque>
#include <mutex>

#include "sched/executor.hpp"

namespace watchword::sched {

/// For tests: runs turns only when told to, on the calling thread.
class ManualExecutor final : public Executor {
 public:
  void post(Turn turn) override {
    const std::scoped_lock lock(mutex_);
    turns_.push_back(std::move(turn));
  }

  /// False when no turn waits.
  bool run_one() {
    std::unique_lock lock(mutex_);
    if (turns_.empty()) return false;
    Turn turn = std::move(turns_.front());
    turns_.pop_front();
    lock.unlock();
    turn();
    return true;
  }

  void run_all() {
    while (run_one()) {
    }
  }

 private:
  std::mutex mutex_;
  std::deque<Turn> turns_;
};

}  // namespace watchword::sched
