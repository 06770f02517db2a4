#pragma once

namespace watchword::sched {

/// The cores that this process may keep busy: its affinity, cut to its cgroup's quota.
double core_budget();

/// The same, rounded up.
int usable_cores();

}  // namespace watchword::sched
