#include "sched/lane.hpp"

#include <pthread.h>
#include <sys/resource.h>

namespace watchword::sched {

Lane::Lane(const std::string& name, int threads, int niceness) {
  for (int count = 0; count < threads; ++count) {
    workers_.emplace_back([this, name, niceness](const std::stop_token& stop) {
      pthread_setname_np(pthread_self(), name.c_str());
      // On Linux this sets the calling thread alone.
      setpriority(PRIO_PROCESS, 0, getpriority(PRIO_PROCESS, 0) + niceness);
      work(stop);
    });
  }
}

void Lane::post(Turn turn) {
  const std::scoped_lock lock(mutex_);
  turns_.push_back(std::move(turn));
  posted_.notify_one();
}

void Lane::work(const std::stop_token& stop) {
  for (;;) {
    std::unique_lock lock(mutex_);
    if (!posted_.wait(lock, stop, [this] { return !turns_.empty(); })) return;
    Turn turn = std::move(turns_.front());
    turns_.pop_front();
    lock.unlock();
    turn();
  }
}

}  // namespace watchword::sched
