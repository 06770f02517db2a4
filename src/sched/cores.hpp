#pragma once

#include <filesystem>

namespace watchword::sched {

/// The tightest quota from this process's cgroup upwards, in cores. `root` holds proc and sys.
double cgroup_quota(const std::filesystem::path& root);

/// The cores that this process may keep busy: its affinity, cut to its cgroup's quota.
double core_budget();

/// The same, rounded up.
int usable_cores();

}  // namespace watchword::sched
