#pragma once

#include "config/settings/pools.hpp"
#include "sched/pool.hpp"

namespace watchword::app {

/// Lays the `pools` settings over the sizes that the pools were built with. One caller at a time.
class PoolSettings {
 public:
  /// The pool must outlive this.
  void add(const std::string& name, sched::Pool& pool);

  void apply(const config::Pools& settings) const;

 private:
  struct Entry {
    sched::Pool* pool;
    sched::Sizing sizing;
  };

  std::map<std::string, Entry> entries_;
};

}  // namespace watchword::app
