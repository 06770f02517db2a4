#include "sched/named_pools.hpp"

#include <mutex>
#include <vector>

namespace watchword::sched {
namespace {

struct NamedPools {
  std::mutex mutex;  ///< Taken before any pool's.
  std::vector<std::pair<std::string, const Pool*>> pools;
};

NamedPools& named_pools() {
  static NamedPools named;
  return named;
}

}  // namespace

std::map<std::string, NamedLoad> named_loads() {
  NamedPools& named = named_pools();
  const std::scoped_lock lock(named.mutex);
  std::map<std::string, NamedLoad> loads;
  for (const auto& [name, pool] : named.pools) loads.try_emplace(name, pool->load(), pool->cpu_time());
  return loads;
}

void list_pool(std::string name, const Pool& pool) {
  const std::scoped_lock lock(named_pools().mutex);
  named_pools().pools.emplace_back(std::move(name), &pool);
}

void unlist_pool(const Pool& pool) {
  const std::scoped_lock lock(named_pools().mutex);
  std::erase_if(named_pools().pools, [&](const auto& named) { return named.second == &pool; });
}

}  // namespace watchword::sched
