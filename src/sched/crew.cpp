#include "sched/crew.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace watchword::sched {

Crew::Crew(const Rules& rules) : cpu_bound_(rules.cpu_bound), sizing_(rules.sizing()), core_(rules.core_threads) {
  if (rules.controller) controller_.emplace(rules.core_threads, rules.max_threads);
  sleepers_.reserve(rules.max_threads);
}

void Crew::resize(const Sizing& sizing) {
  if (std::exchange(sizing_, sizing) == sizing) return;
  if (controller_) controller_.emplace(sizing.core_threads, sizing.max_threads);
  core_ = sizing.core_threads;
  core_reason_ = Reason::resized;
  sleepers_.reserve(sizing.max_threads);
}

int Crew::shortfall(std::size_t waiting) const {
  const int width = waiting == 0 ? 0 : static_cast<int>(std::min<std::size_t>(busy_ + waiting, room_));
  return std::max(0, std::clamp(width + sizing_.express_threads, core_, sizing_.max_threads) - threads_);
}

void Crew::hire(Clock::time_point now) {
  if (const std::optional<Reason> reason = threads_ < core_ ? core_reason_ : room_reason_) {
    change_threads(1, *reason, now);
  } else {
    ++threads_;
  }
}

bool Crew::retire_excess(Clock::time_point now) {
  if (threads_ > sizing_.max_threads) {
    change_threads(-1, Reason::resized, now);
    return true;
  }
  if (!std::exchange(gives_way_, false) || threads_ <= core_) return false;
  change_threads(-1, Reason::cores_needed, now);
  room_ = std::min(room_, width());
  return true;
}

bool Crew::needs_observing(std::size_t waiting) const {
  if (sizing_.max_threads == sizing_.core_threads) return false;
  return threads_ > sizing_.core_threads ||
         (waiting > 0 && std::cmp_greater(busy_ + waiting, threads_ - sizing_.express_threads));
}

void Crew::change_threads(int by, Reason reason, Clock::time_point now) {
  constexpr std::size_t most_kept = 8;
  if (decisions_.empty() || decisions_.back().reason != reason ||
      (decisions_.back().to > decisions_.back().from) != (by > 0) ||
      now - decisions_.back().time > std::chrono::seconds(1)) {
    if (decisions_.size() == most_kept) decisions_.erase(decisions_.begin());
    decisions_.push_back({.from = threads_, .reason = reason});
  }
  threads_ += by;
  decisions_.back().time = now;
  decisions_.back().to = threads_;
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
  const bool overdue = now - *worker.idle_since >= sizing_.keep_alive;
  if (overdue && threads_ > core_) {
    change_threads(-1, Reason::idle, now);
    return std::nullopt;
  }
  worker.asleep = true;
  sleepers_.push_back(&worker);
  if (!overdue) return *worker.idle_since + sizing_.keep_alive;
  // The controller may yet lower the number of core threads.
  return threads_ > sizing_.core_threads ? now + std::max<Clock::duration>(sizing_.keep_alive, std::chrono::seconds(1))
                                         : never;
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
  // Threads that only wait cost nothing, however full the cores are. Jobs that compute look the same when starved.
  const bool blocked =
      !cpu_bound_ && busy >= 0.5 && machine.workers && *machine.workers < std::min(0.1 * busy, 0.25 * machine.cores);
  const double on_express = std::max(0.0, busy - width());
  room_ = std::max(1, static_cast<int>(std::lround((blocked ? doubled : std::min(fitting, doubled)) - on_express)));
  room_reason_ = blocked ? Reason::workers_blocked : Reason::cores_free;
  if (cpu_bound_) watch_for_crowding(machine, now);

  if (!controller_) return;
  sample.threads = threads_;
  sample.busy = busy;
  sample.cpu = machine.cpu;
  sample.load = machine.load;
  if (const int before = std::exchange(core_, controller_->observe(sample, now)); core_ > before) {
    core_reason_ = Reason::queue_filling;
  }
}

/// While other work fills the cores, one extra thread goes each second.
void Crew::watch_for_crowding(const MachineUse& machine, Clock::time_point now) {
  if (machine.cpu < 0.95 || machine.workers.value_or(machine.cores) > 0.75 * machine.cores) {
    crowded_since_.reset();
    gives_way_ = false;
  } else if (!crowded_since_) {
    crowded_since_ = now;
  } else if (now - *crowded_since_ >= std::chrono::seconds(1)) {
    crowded_since_ = now;
    gives_way_ = true;
  }
}

}  // namespace watchword::sched
