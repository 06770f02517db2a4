#pragma once

#include <functional>

namespace watchword::sched {

/// Runs stages' turns, first come first served. A stage has at most one turn waiting, which bounds the queue and
/// gives every stage a fair share.
class Executor {
 public:
  using Turn = std::move_only_function<void() noexcept>;

  virtual ~Executor() = default;
  virtual void post(Turn turn) = 0;
};

}  // namespace watchword::sched
