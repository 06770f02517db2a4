#include "app/pool_settings.hpp"

#include <algorithm>

namespace watchword::app {
namespace {

/// A limit that is not given makes way for one that is.
sched::Sizing with_settings(const sched::Sizing& usual, const config::Pool& given) {
  const int core =
      given.core_threads.value_or(std::min(usual.core_threads, given.max_threads.value_or(usual.core_threads)));
  const int width = usual.core_threads - usual.express_threads;
  return {.core_threads = core,
          .max_threads = given.max_threads.value_or(std::max(usual.max_threads, core)),
          // The threads for short jobs are the first to go.
          .express_threads = std::clamp(core - width, 0, usual.express_threads),
          .max_jobs = given.queue_size ? static_cast<std::size_t>(*given.queue_size) : usual.max_jobs,
          .keep_alive = given.keep_alive ? sched::Clock::duration(*given.keep_alive) : usual.keep_alive};
}

sched::RejectPolicy policy_of(config::Reject reject) {
  if (reject == config::Reject::refuse) return {};
  return reject == config::Reject::drop_oldest ? &sched::Overflow::discard_oldest : &sched::Overflow::discard_lower;
}

}  // namespace

void PoolSettings::add(const std::string& name, sched::Pool& pool) { entries_.try_emplace(name, &pool, pool.sizing()); }

void PoolSettings::apply(const config::Pools& settings) const {
  static const config::Pool none;
  for (const auto& [name, entry] : entries_) {
    const config::Pool& given = settings.contains(name) ? settings.at(name) : none;
    entry.pool->resize(with_settings(entry.sizing, given));
    entry.pool->set_reject(policy_of(given.reject));
  }
}

}  // namespace watchword::app
