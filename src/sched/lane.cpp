#include "sched/lane.hpp"

#include <pthread.h>
#include <sys/resource.h>

namespace watchword::sched {

std::function<void()> named_thread(std::string name, int niceness) {
  return [name = std::move(name), niceness] {
    pthread_setname_np(pthread_self(), name.c_str());
    // On Linux this sets the calling thread alone.
    setpriority(PRIO_PROCESS, 0, getpriority(PRIO_PROCESS, 0) + niceness);
  };
}

Lane::Lane(const std::string& name, int threads, int niceness) : Lane(name, Rules{.core_threads = threads}, niceness) {}

Lane::Lane(const std::string& name, const Rules& rules, int niceness)
    : pool_({.rules = rules, .set_up = named_thread(name, niceness), .name = name}) {}

Lane::~Lane() {
  // A turn may post the next.
  pool_.hold(false);
  pool_.wait_for_idle();
}

void Lane::post(Turn turn) {
  pool_.submit(std::move(turn), [](const Answer<void>&) {}, {.continuation = true});
}

void Lane::Background::post(Turn turn) {
  pool_.submit(std::move(turn), [](const Answer<void>&) {}, {.priority = Priority::low, .continuation = true});
}

}  // namespace watchword::sched
