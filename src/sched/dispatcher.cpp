#include "sched/dispatcher.hpp"

#include <algorithm>
#include <utility>

namespace watchword::sched {

Dispatcher::Dispatcher(const Rules& rules) : rules_(rules), crew_(rules), model_(rules.unit_guess) {
  if (rules.cpu_bound) capacity_.emplace();
}

std::optional<Failure> Dispatcher::forecast(const JobOptions& job, Eviction eviction, Clock::time_point now) {
  const std::optional<Cause> cause = obstacle(job, now);
  if (!cause || (*cause < Cause::too_late && !victims(job, eviction).empty())) return std::nullopt;
  return Failure{*cause, wait_behind(queue_.work(), now)};
}

std::optional<Failure> Dispatcher::offer(Jobs& newcomer, Eviction eviction, Clock::time_point now, Jobs& dropped) {
  expire(now, dropped);
  const auto job = newcomer.begin();
  if (auto failure = forecast(job->options, eviction, now)) return failure;
  for (const Jobs::iterator victim : victims(job->options, eviction)) drop(victim, Cause::evicted, dropped);
  job->since = now;
  job->found_pool_idle = idle() && !held_ && !job->options.continuation;
  review_due_ = true;
  queue_.insert(newcomer, locate(job->options, now));
  ++totals_.counts.accepted;
  if (job->options.stop.stop_requested()) cancel(job, dropped);
  expire(now, dropped);
  return std::nullopt;
}

void Dispatcher::resize(const Sizing& sizing) {
  rules_.resize(sizing);
  crew_.resize(sizing);
}

void Dispatcher::count_refusal() { ++totals_.counts.refused; }

std::optional<Cause> Dispatcher::obstacle(const JobOptions& job, Clock::time_point now) const {
  if (closed_) return Cause::shut_down;
  if (job.continuation) return std::nullopt;
  if (job.deadline != never && !on_time(job, locate(job, now).ahead, now)) return Cause::too_late;
  return passed_bound(occupancy(job), job);
}

std::optional<Cause> Dispatcher::passed_bound(const Occupancy& waiting, const JobOptions& job) const {
  if (waiting.jobs >= rules_.max_jobs) return Cause::too_many_jobs;
  if (job.bytes > rules_.max_bytes - std::min(waiting.bytes, rules_.max_bytes)) return Cause::too_many_bytes;
  // Its own cost is left out, or dear jobs would never find room among cheap ones.
  if (model_.time(waiting.work) / width() / speed(width(), rules_.max_wait) > rules_.max_wait)
    return Cause::too_much_work;
  return std::nullopt;
}

/// Empty unless room is needed, and evicting them makes enough.
std::vector<Jobs::iterator> Dispatcher::victims(const JobOptions& job, Eviction eviction) {
  if (eviction == Eviction::none || job.continuation) return {};
  Occupancy left = occupancy(job);
  if (!passed_bound(left, job)) return {};
  auto found = queue_.evictable(std::to_underlying(job.priority) - (eviction == Eviction::lower ? 1 : 0));
  for (auto last = found.begin(); last != found.end(); ++last) {
    const JobOptions& victim = (*last)->options;
    left = {left.jobs - 1, left.bytes - victim.bytes, left.work - Amount::of(victim)};
    if (!passed_bound(left, job)) return {found.begin(), last + 1};
  }
  return {};
}

Queue::Place Dispatcher::locate(const JobOptions& job, Clock::time_point now) const {
  Clock::time_point rank = now - job.head_start - std::to_underlying(job.priority) * rules_.ageing;
  if (rules_.favour_cheap > 0) {
    const Seconds handicap = std::min<Seconds>(rules_.favour_cheap * model_.time(Amount::of(job)), rules_.ageing / 2);
    rank += std::chrono::duration_cast<Clock::duration>(handicap);
  }
  const auto can_wait = [&](const Job& passed, const Amount& ahead, bool owed) {
    if (job.head_start > Clock::duration()) return true;
    return (owed || rules_.favour_cheap > 0) &&
           (passed.options.deadline == never || on_time(passed.options, ahead, now));
  };
  return queue_.locate(job, rank, running_, std::cref(can_wait));
}

bool Dispatcher::begin_on_caller(Jobs& newcomer, Clock::time_point now) {
  Job& job = newcomer.front();
  if (closed_ || (job.options.deadline != never && !on_time(job.options, std::nullopt, now))) return false;
  ++totals_.counts.accepted;
  job.since = now;
  begin(job, now);
  running_.splice(running_.end(), newcomer);
  return true;
}

/// It may if there would be a worker for it, but for jobs that can afford to be slowed, and are far dearer or belong to
/// an owner who holds every worker.
bool Dispatcher::may_go_express(const Job& job) const {
  const Seconds cost = model_.time(Amount::of(job.options));
  const auto held_by = [&](std::size_t owner) {
    return std::ranges::count(running_, owner, [](const Job& running) { return running.options.owner; });
  };
  const bool shut_out = job.options.owner != 0 && held_by(job.options.owner) == 0;
  const auto gives_way = [&](const Job& running) {
    const Seconds theirs = model_.time(Amount::of(running.options));
    const bool crowds = shut_out && running.options.owner != 0 && held_by(running.options.owner) >= width();
    return (theirs > 4 * cost || crowds) && running.options.priority <= job.options.priority &&
           running.options.deadline - running.since > 3 * theirs;
  };
  return crew_.busy() - std::ranges::count_if(running_, gives_way) < width();
}

std::size_t Dispatcher::ready() const {
  if (held_ && !closed_) return 0;
  if (!only_express_is_free()) return queue_.count();
  return queue_.has(std::bind_front(&Dispatcher::may_go_express, this)) ? 1 : 0;
}

std::optional<Jobs::iterator> Dispatcher::take(Worker& worker, Clock::time_point now) {
  if (ready() == 0) return std::nullopt;
  const auto job =
      only_express_is_free() ? queue_.first(std::bind_front(&Dispatcher::may_go_express, this)) : queue_.first();
  queue_.move(job, running_);
  begin(*job, now);
  crew_.begin_job(worker, now);
  return job;
}

void Dispatcher::begin(Job& job, Clock::time_point now) {
  totals_.waits[std::to_underlying(job.options.priority)].add(std::max(now, job.since) - job.since);
  job.since = progressed_ = now;
}

void Dispatcher::finish(Jobs::iterator job, Job::Ending ending, bool on_worker, Clock::time_point now, Jobs& finished,
                        const CpuTime& cpu) {
  const Seconds took = now - job->since;
  const JobOptions& options = job->options;
  Counts& counts = totals_.counts;
  ++(ending == Job::Ending::failed ? counts.failed : counts.completed);
  totals_.runs[std::to_underlying(options.priority)].add(took);
  totals_.mean_job_time += (took - totals_.mean_job_time) / std::min<double>(counts.failed + counts.completed, 50);
  if (ending == Job::Ending::whole) learn(options, took, cpu);
  review_due_ = true;
  if (on_worker) crew_.end_job(now);
  progressed_ = now;
  finished.splice(finished.end(), running_, job);
}

void Dispatcher::drop(Jobs::iterator job, Cause cause, Jobs& dropped) {
  Counts& counts = totals_.counts;
  ++(cause == Cause::expired ? counts.expired : cause == Cause::cancelled ? counts.cancelled : counts.evicted);
  job->dropped_for = cause;
  queue_.move(job, dropped);
}

void Dispatcher::cancel(Jobs::iterator job, Jobs& dropped) {
  if (job->waiting) drop(job, Cause::cancelled, dropped);
}

void Dispatcher::expire(Clock::time_point now, Jobs& dropped) {
  while (queue_.next_deadline() <= now) drop(queue_.first_to_expire(), Cause::expired, dropped);
  if (capacity_ && std::exchange(review_due_, false)) review(now, dropped);
}

void Dispatcher::discard_all(Jobs& dropped) {
  while (queue_.count() > 0) drop(queue_.first(), Cause::cancelled, dropped);
}

std::vector<std::stop_source> Dispatcher::overdue(Clock::time_point time) const {
  std::vector<std::stop_source> sources;
  for (const Job& job : running_) {
    if (job.options.deadline <= time && job.stop.stop_possible() && !job.stop.stop_requested()) {
      sources.push_back(job.stop);
    }
  }
  return sources;
}

Clock::time_point Dispatcher::next_deadline(Clock::time_point now) const {
  Clock::time_point next = queue_.next_deadline();
  for (const Job& job : running_) {
    if (job.options.deadline > now) next = std::min(next, job.options.deadline);
  }
  return next;
}

double Dispatcher::fullness() const {
  const auto part = [](double used, double most) { return most > 0 ? std::min(1.0, used / most) : 0; };
  Seconds patience = rules_.max_wait;
  // Deadlines bound the queue too, since jobs that would wait past theirs are refused.
  if (queue_.next_deadline() != never) {
    const Job& pressed = *queue_.first_to_expire();
    patience = std::min<Seconds>(patience, pressed.options.deadline - pressed.since);
  }
  return std::max({part(queue_.count(), rules_.max_jobs), part(queue_.bytes(), rules_.max_bytes),
                   part(model_.time(queue_.work()).count() / width(), patience.count())});
}

void Dispatcher::observe(const MachineUse& machine, Clock::time_point now) {
  crew_.observe(machine,
                {.fullness = fullness(),
                 .mean_job_time = totals_.mean_job_time,
                 .stalled = ready() > 0 ? now - progressed_ : Clock::duration()},
                now);
}

Load Dispatcher::load(Clock::time_point now) const {
  Load load = totals_;
  load.threads = crew_.threads();
  load.core_threads = crew_.core();
  load.max_threads = rules_.max_threads;
  load.busy = crew_.busy();
  load.queue_length = queue_.count();
  load.queue_bytes = queue_.bytes();
  load.fullness = fullness();
  load.predicted_wait = wait_behind(queue_.work(), now);
  load.busy_time = crew_.busy_time(now);
  load.decisions = crew_.decisions();
  load.counts.offered = load.counts.accepted + load.counts.refused;
  load.counts.queued = queue_.count();
  load.counts.running = running_.size();
  return load;
}

}  // namespace watchword::sched
