#include "sched/machine.hpp"

#include <sched.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <fstream>
#include <string>
#include <thread>
#include <utility>

#include "sched/cores.hpp"

namespace watchword::sched {
namespace {

/// Of the processors that this process may run on.
struct Ticks {
  double all = 0;
  double idle = 0;
  double nice = 0;
  int processors = 0;
};

Ticks read_ticks() {
  cpu_set_t allowed{};
  sched_getaffinity(0, sizeof allowed, &allowed);
  Ticks sums;
  std::ifstream table("/proc/stat");
  for (std::string line; std::getline(table, line) && line.starts_with("cpu");) {
    if (line.starts_with("cpu ")) continue;
    char* rest = nullptr;
    if (const long processor = std::strtol(&line[3], &rest, 10); !CPU_ISSET(processor, &allowed)) continue;
    ++sums.processors;
    for (int column = 0; column < 8; ++column) {
      const double ticks = std::strtod(rest, &rest);
      sums.all += ticks;
      if (column == 1) sums.nice += ticks;
      if (column == 3 || column == 4) sums.idle += ticks;  // Idle, and waiting for a disk.
    }
  }
  return sums;
}

}  // namespace

MachineUse MachineSensor::read() {
  const Clock::time_point now = Clock::now();
  if (cores_ == 0 || now - cores_read_ > std::chrono::seconds(10)) {
    cores_ = core_budget();
    cores_read_ = now;
  }
  const Seconds own(static_cast<double>(std::clock()) / CLOCKS_PER_SEC);
  const auto [ticks, idle_ticks, nice_ticks, processors] = read_ticks();
  const double elapsed_ticks = ticks - std::exchange(ticks_, ticks);
  const double idle = idle_ticks - std::exchange(idle_ticks_, idle_ticks);
  const double nice = nice_ticks - std::exchange(nice_ticks_, nice_ticks);
  const double used = (own - std::exchange(own_, own)) / Seconds(now - std::exchange(time_, now));
  const double taken = elapsed_ticks > 0 ? 1 - idle / elapsed_ticks : 0;
  // Under a quota, others cost nothing while they leave enough processors free.
  const double others = std::max(0.0, cores_ - used - processors * (1 - taken));
  const double all_nice = elapsed_ticks > 0 ? processors * nice / elapsed_ticks : 0;

  double load = 0;
  getloadavg(&load, 1);
  return {cores_,
          std::clamp(std::max(used / cores_, taken), 0.0, 1.0),
          load / std::max(1U, std::thread::hardware_concurrency()),
          used,
          processors > 0 ? others : 0,
          std::clamp(all_nice - used, 0.0, others)};
}

}  // namespace watchword::sched
