#pragma once

namespace watchword::sched {

/// The cores that this process may keep busy: its affinity, cut to its cgroup's quota. At least one.
int usable_cores();

}  // namespace watchword::sched
