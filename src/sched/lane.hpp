#pragma once

#include <condition_variable>
#include <deque>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

#include "sched/executor.hpp"

namespace watchword::sched {

/// A fixed set of workers that stages share. Close its stages before destroying it; that joins the workers.
class Lane final : public Executor {
 public:
  /// The kernel lets threads with more `niceness` yield to those with less.
  Lane(const std::string& name, int threads, int niceness = 0);

  void post(Turn turn) override;

 private:
  void work(const std::stop_token& stop);

  std::mutex mutex_;
  std::condition_variable_any posted_;
  std::deque<Turn> turns_;
  std::vector<std::jthread> workers_;
};

}  // namespace watchword::sched
