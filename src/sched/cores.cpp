#include "sched/cores.hpp"

#include <sched.h>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <fstream>
#include <string>

namespace watchword::sched {
namespace {

/// The tightest quota from this process's group up to the root (cgroup v2), in cores.
double cgroup_quota() {
  std::ifstream groups("/proc/self/cgroup");
  std::filesystem::path group = "/";
  for (std::string line; std::getline(groups, line);) {
    if (line.starts_with("0::")) group = line.substr(3);
  }
  double cores = CPU_SETSIZE;
  for (;; group = group.parent_path()) {
    std::ifstream limit("/sys/fs/cgroup" / group.relative_path() / "cpu.max");
    double quota = 0;
    double period = 0;
    if (limit >> quota >> period) cores = std::min(cores, quota / period);  // "max" is no number, and no limit.
    if (!group.has_relative_path()) return cores;
  }
}

}  // namespace

double core_budget() {
  cpu_set_t allowed{};
  sched_getaffinity(0, sizeof allowed, &allowed);
  return std::min<double>(std::max(1, CPU_COUNT(&allowed)), cgroup_quota());
}

int usable_cores() { return static_cast<int>(std::ceil(core_budget())); }

}  // namespace watchword::sched
