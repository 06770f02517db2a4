#include "sched/cores.hpp"

#include <sched.h>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <fstream>
#include <string>

namespace watchword::sched {
namespace {

/// In cores. Version 2 writes "max" for none, which is no number, and version 1 writes -1.
double quota_of(const std::filesystem::path& group) {
  double quota = 0;
  double period = 0;
  if (!(std::ifstream(group / "cpu.max") >> quota >> period)) {
    std::ifstream(group / "cpu.cfs_quota_us") >> quota;
    std::ifstream(group / "cpu.cfs_period_us") >> period;
  }
  return quota > 0 && period > 0 ? quota / period : CPU_SETSIZE;
}

}  // namespace

double cgroup_quota(const std::filesystem::path& root) {
  std::ifstream groups(root / "proc/self/cgroup");
  std::filesystem::path mount = root / "sys/fs/cgroup";
  std::filesystem::path group = "/";
  for (std::string line; std::getline(groups, line);) {
    if (line.starts_with("0::")) group = line.substr(3);
    if (line.contains(":cpu:") || line.contains(":cpu,") || line.contains(",cpu:")) {
      mount /= "cpu";
      group = line.substr(line.find(":/") + 1);
      break;
    }
  }
  double cores = CPU_SETSIZE;
  for (;; group = group.parent_path()) {
    cores = std::min(cores, quota_of(mount / group.relative_path()));
    if (!group.has_relative_path()) return cores;
  }
}

double core_budget() {
  cpu_set_t allowed{};
  sched_getaffinity(0, sizeof allowed, &allowed);
  return std::min<double>(std::max(1, CPU_COUNT(&allowed)), cgroup_quota("/"));
}

int usable_cores() { return static_cast<int>(std::ceil(core_budget())); }

}  // namespace watchword::sched
