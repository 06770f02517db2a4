#include "speech/scheduler.hpp"

#include <algorithm>

namespace watchword::speech {

Scheduler::Scheduler(sched::Executor& clerk, int threads)
    : clerk_(clerk), free_(threads), workers_("speech", threads, 10) {}

void Scheduler::enqueue(const void* owner, Kind kind, Begin begin) {
  const auto same = [&](const Waiting& waiting) { return waiting.owner == owner && waiting.kind == kind; };
  if (std::ranges::none_of(queue_, same)) queue_.push_back({owner, kind, std::move(begin)});
}

void Scheduler::withdraw(const void* owner) {
  std::erase_if(queue_, [&](const Waiting& waiting) { return waiting.owner == owner; });
}

void Scheduler::dispatch() {
  while (free_ > 0 && !queue_.empty()) {
    const bool live = std::ranges::contains(queue_, Kind::live, &Waiting::kind);
    const auto next =
        std::ranges::find_if(queue_, [&](const Waiting& it) { return !live || it.kind != Kind::partial; });
    Begin begin = std::move(next->begin);
    queue_.erase(next);
    --free_;
    workers_.post([this, step = begin()]() mutable noexcept {
      sched::Executor::Turn then = std::exchange(step, nullptr)();
      clerk_.post([this, then = std::move(then)]() mutable noexcept {
        ++free_;
        then();
        dispatch();
      });
    });
  }
}

}  // namespace watchword::speech
