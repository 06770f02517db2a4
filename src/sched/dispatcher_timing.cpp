// The dispatcher's predictions: how long a job waits and runs, and whether that meets its deadline.

#include <algorithm>
#include <cmath>
#include <utility>

#include "sched/dispatcher.hpp"

namespace watchword::sched {

double Dispatcher::speed(int workers, Seconds horizon) const {
  return capacity_ ? std::min(1.0, capacity_->over(horizon) / workers) : 1;
}

Seconds Dispatcher::time_to_clear(const Amount& ahead, double pace, Clock::time_point now) const {
  Seconds work = model_.time(ahead) / pace;
  for (const Job& job : running_) {
    // One that has run past its prediction is not therefore about to end.
    const Seconds predicted = model_.time(Amount::of(job.options)) / pace;
    const Seconds ran = now - job.since;
    work += std::max(predicted - ran, ran / 4);
  }
  return work / width();
}

Seconds Dispatcher::wait_behind(const Amount& ahead, Clock::time_point now) const {
  if (has_worker_for(queue_.count())) return {};
  return time_to_clear(ahead, speed(width(), model_.time(ahead) / width()), now);
}

bool Dispatcher::on_time(const JobOptions& job, const std::optional<Amount>& ahead, Clock::time_point now) const {
  if (job.deadline <= now) return false;
  const bool waits = ahead && !has_worker_for(queue_.count());
  if (capacity_) return fits_cores(job, waits ? ahead : std::nullopt, now);
  const Seconds wait = waits ? time_to_clear(*ahead, 1, now) : Seconds();
  const Seconds cost = model_.time(Amount::of(job));
  const Seconds later = model_.time({.units = job.later_units}) / width();
  const Seconds left = job.deadline - now;
  if (idle()) return (cost + later) * idle_discount(0.1, now) <= left;
  // Errors average out over a long wait, but not within one job. Room for a rare slow one comes out of the waiting.
  const Seconds reserve = std::min({model_.worst_overrun(), wait, left / 3});
  return (wait + later) * (1.1 + model_.spread() / 2) + cost * (1.2 + 3 * model_.spread()) + reserve <= left;
}

/// An idle pool learns nothing, so it doubts its prices more and more. Otherwise a slow spell could close it for good.
double Dispatcher::idle_discount(double least, Clock::time_point now) const {
  return std::max(least, std::exp2(-Seconds(now - progressed_).count() / 10));
}

/// With room for the job's being dearer than predicted, and for getting less than its share of the cores.
Seconds Dispatcher::safe_cost(const JobOptions& job, int workers) const {
  const Seconds cost = model_.time(Amount::of(job));
  return cost / speed(workers, cost) * (1.4 + 2 * model_.spread());
}

/// The units that are done before the last of the job's later steps. Series take turns, so each of the others does
/// at most as much as this one.
double Dispatcher::later_units(const JobOptions& job, const Amount& ahead) const {
  // The steps that run side by side may all be of one series.
  double running = 0;
  for (const Job& step : running_) running = std::max(running, step.options.later_units);
  return job.later_units + std::min(running, job.later_units) +
         std::min(ahead.later_units, ahead.series * job.later_units);
}

bool Dispatcher::fits_cores(const JobOptions& job, const std::optional<Amount>& ahead, Clock::time_point now) const {
  const Seconds left = job.deadline - now;
  const Amount later{.units = later_units(job, ahead.value_or(Amount()))};
  if (idle()) {
    // Other programs do not inflate a price in CPU time, so it is doubted only as far as it is uncertain.
    const double least = std::max(0.1, 1 - model_.spread() - 1.0 / (1 + model_.samples()));
    const Seconds alone = model_.time(Amount::of(job)) / std::min(speedup_, capacity_->over(left));
    return (alone + model_.time(later) / width() / speed(width(), left)) * idle_discount(least, now) <= left;
  }
  const double pace = speed(width(), left);
  const Seconds wait = (ahead ? time_to_clear(*ahead, pace, now) : Seconds()) + model_.time(later) / width() / pace;
  // The first prices are rough, and review() can correct only one that was too low.
  const double benefit = 0.98 - 0.5 / std::pow(1 + model_.samples(), 2);
  const Seconds reserve = std::min<Seconds>(wait, std::chrono::seconds(2)) * (0.1 + model_.spread() / 2);
  return wait * benefit + reserve + safe_cost(job, ahead ? width() : std::min(width(), crew_.busy() + 1)) <= left;
}

/// Asks less than fits_cores(), so that noise alone takes no admission back.
bool Dispatcher::can_still_make_it(const JobOptions& job, const Amount& ahead, bool waits,
                                   Clock::time_point now) const {
  const Seconds left = job.deadline - now;
  const double pace = speed(width(), left);
  const Seconds cost = model_.time(Amount::of(job)) / pace;
  const double benefit = 0.93 - 0.5 / (1 + model_.samples());
  if (job.continuation) {
    // Work has gone into it, and its size may be overstated.
    return (cost / 2 + 0.8 * model_.time({.units = job.later_units}) / width() / pace) * benefit <= left;
  }
  // It begins when the first worker is free, and the others are then half way through a job.
  const Seconds wait = waits ? time_to_clear(ahead, pace, now) - cost * (width() - 1) / (2 * width()) : Seconds();
  const Seconds later = model_.time({.units = later_units(job, ahead)}) / width() / pace;
  const int workers = waits ? width() : static_cast<int>(std::min<std::size_t>(width(), crew_.busy() + queue_.count()));
  return (std::max(wait, Seconds()) + later) * benefit + safe_cost(job, workers) <= left;
}

void Dispatcher::review(Clock::time_point now, Jobs& dropped) {
  if (queue_.next_deadline() == never) return;
  Amount ahead;
  std::size_t kept = 0;
  for (const Jobs::iterator job : queue_.in_order()) {
    const JobOptions& options = job->options;
    if (options.deadline == never || job->found_pool_idle ||
        can_still_make_it(options, ahead, !has_worker_for(kept), now)) {
      ahead = ahead + Amount::of(options);
      ++kept;
    } else {
      drop(job, options.continuation ? Cause::expired : Cause::fell_behind, dropped);
    }
  }
}

void Dispatcher::observe_cores(const MachineUse& machine, Seconds workers_cpu, Clock::time_point now) {
  const CoreTotals totals{now, workers_cpu, crew_.busy_time(now)};
  const auto before = std::exchange(observed_, totals);
  if (!before || now <= before->time) return;
  const Seconds elapsed = now - before->time;
  capacity_->observe({machine, (totals.busy - before->busy) / elapsed, (totals.cpu - before->cpu) / elapsed,
                      std::exchange(unqueued_cpu_, {}) / elapsed});
  // A guess that is far too low shows before the first job ends.
  for (const Job& job : running_) {
    if (!job.options.cost) model_.raise_guess(job.options.units, (now - job.since) * speed(width(), {}));
  }
  review_due_ = true;
}

void Dispatcher::learn(const JobOptions& job, Seconds took, const CpuTime& cpu) {
  if (!capacity_) {
    if (!job.cost) model_.learn(job.units, took);
  } else if (!job.cost) {
    model_.learn(job.units, cpu.own + cpu.helpers);
    if (cpu.own > Seconds()) speedup_ += (1 + cpu.helpers / cpu.own - speedup_) / std::min(model_.samples(), 5);
  } else if (job.priority > Priority::normal) {
    unqueued_cpu_ += cpu.own + cpu.helpers;
  }
}

}  // namespace watchword::sched
