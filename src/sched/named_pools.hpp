#pragma once

#include "sched/pool.hpp"

/// The list behind named_loads(). Only Pool calls these, and never under its own lock.
namespace watchword::sched {

void list_pool(std::string name, const Pool& pool);
void unlist_pool(const Pool& pool);

}  // namespace watchword::sched
