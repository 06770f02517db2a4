#include "sched/crew.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace watchword::sched {

Crew::Crew(const Rules& rules) : most_(rules.max_threads), keep_alive_(rules.keep_alive), core_(rules.core_threads) {
  if (rules.controller) controller_.emplace(rules.core_threads, rules.max_threads);
  sleepers_.reserve(most_);
}

int Crew::shortfall(std::size_t ready) const {
  const int wanted = static_cast<int>(std::min<std::size_t>(busy_ + ready, std::min(room_, most_)));
  return std::max(0, std::max(wanted, core_) - threads_);
}

Worker* Crew::wake_for(std::size_t ready) {
  if (sleepers_.empty() || idle() - sleepers_.size() >= ready) return nullptr;
  Worker* const worker = sleepers_.back();
  sleepers_.pop_back();
  worker->asleep = false;
  return worker;
}

void Crew::begin_job(Worker& worker, Clock::time_point now) {
  worker.idle_since.reset();
  change_busy(1, now);
}

void Crew::end_job(Clock::time_point now) { change_busy(-1, now); }

void Crew::change_busy(int by, Clock::time_point now) {
  // Threads read the clock before they take the lock, so times may come slightly out of order.
  now = std::max(now, changed_);
  busy_time_ = busy_time(now);
  changed_ = now;
  busy_ += by;
}

std::optional<Clock::time_point> Crew::rest(Worker& worker, Clock::time_point now) {
  if (!worker.idle_since) worker.idle_since = now;
  const bool overdue = now - *worker.idle_since >= keep_alive_;
  if (overdue && threads_ > core_) {
    dismiss();
    return std::nullopt;
  }
  worker.asleep = true;
  sleepers_.push_back(&worker);
  if (!overdue) return *worker.idle_since + keep_alive_;
  // The controller may yet lower the number of core threads.
  return controller_ ? now + std::max<Clock::duration>(keep_alive_, std::chrono::seconds(1)) : never;
}

void Crew::wake(Worker& worker) {
  if (std::exchange(worker.asleep, false)) std::erase(sleepers_, &worker);
}

void Crew::observe(const MachineUse& machine, Controller::Sample sample, Clock::time_point now) {
  const Seconds total = busy_time(now);
  const Seconds worked = total - std::exchange(observed_busy_time_, total);
  const Seconds elapsed = now - std::exchange(observed_, now).value_or(now);
  const double busy = elapsed > Seconds() ? worked / elapsed : busy_;

  // A worker that mostly blocks takes little of a core, so more of them fit in what is free.
  const double cores_each = busy < 0.5 ? 1 : std::clamp(machine.cpu * machine.cores / busy, 0.01, 1.0);
  const double fitting = busy + (0.97 - machine.cpu) * machine.cores / cores_each;
  const double doubled = 2 * std::max<double>(busy, machine.cores);
  room_ = std::max(1, static_cast<int>(std::lround(std::min(fitting, doubled))));

  if (!controller_) return;
  sample.threads = threads_;
  sample.busy = busy;
  sample.cpu = machine.cpu;
  sample.load = machine.load;
  core_ = controller_->observe(sample, now);
}

}  // namespace watchword::sched
