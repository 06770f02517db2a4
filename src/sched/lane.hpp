#pragma once

#include <string>

#include "sched/executor.hpp"
#include "sched/pool.hpp"

namespace watchword::sched {

/// For PoolOptions::set_up. The kernel lets threads with more `niceness` yield to those with less.
std::function<void()> named_thread(std::string name, int niceness = 0);

/// A named pool that stages share. Close its stages before destroying it; that joins the workers.
class Lane final : public Executor {
 public:
  Lane(const std::string& name, int threads, int niceness = 0);
  Lane(const std::string& name, const Rules& rules, int niceness = 0);
  ~Lane() override;

  void post(Turn turn) override;

  /// Posts turns with low priority.
  Executor& background() { return background_; }

  Pool& pool() { return pool_; }

 private:
  class Background final : public Executor {
   public:
    explicit Background(Pool& pool) : pool_(pool) {}
    void post(Turn turn) override;

   private:
    Pool& pool_;
  };

  Pool pool_;
  Background background_{pool_};
};

}  // namespace watchword::sched
