#include "sched/cpu_time.hpp"

#include <utility>

namespace watchword::sched {
namespace {

thread_local Seconds added_helper_time{};

}  // namespace

Seconds read_cpu_clock(clockid_t clock) {
  timespec time{};
  clock_gettime(clock, &time);
  return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
}

void add_helper_time(Seconds time) { added_helper_time += time; }

Seconds take_helper_time() { return std::exchange(added_helper_time, {}); }

}  // namespace watchword::sched
