#pragma once

#include <algorithm>
#include <deque>
#include <map>

#include "sched/dispatcher.hpp"

/// For unit tests only.
namespace watchword::testing {

/// A pool whose threads and clock are make-believe. It drives a Dispatcher as Pool does.
class Simulation {
 public:
  using Clock = sched::Clock;

  struct Record {
    sched::JobOptions options;
    Clock::duration takes;
    Clock::time_point submitted;
    sched::Jobs::iterator job;
    bool accepted = false;
    std::optional<Clock::time_point> began;
    std::optional<Clock::time_point> ended;
    std::optional<sched::Cause> cause;

    bool waits() const { return accepted && !began && !ended; }
  };

  explicit Simulation(const sched::Rules& rules) : dispatcher(rules), cpu_bound_(rules.cpu_bound) { settle(); }

  Record& submit(Clock::duration takes, const sched::JobOptions& options = {},
                 sched::Eviction eviction = sched::Eviction::none) {
    sched::Jobs newcomer;
    newcomer.emplace_back(options);
    Record& record = records.emplace_back(options, takes, now, newcomer.begin());
    by_job_[&newcomer.front()] = &record;
    sched::Jobs dropped;
    if (const auto failure = dispatcher.offer(newcomer, eviction, now, dropped)) {
      dispatcher.count_refusal();
      record.cause = failure->cause;
    } else {
      record.accepted = true;
    }
    note(dropped);
    settle();
    return record;
  }

  void cancel(const Record& record) {
    sched::Jobs dropped;
    if (record.accepted && !record.ended) dispatcher.cancel(record.job, dropped);
    note(dropped);
  }

  /// In steps of a millisecond. A running job takes `cpu_each` of a core.
  void run_for(Clock::duration time) {
    for (const auto end = now + time; now < end;) {
      now += std::chrono::milliseconds(1);
      if (cpu_bound_) share_cores();
      busy_ticks_ += dispatcher.crew().busy();
      if (++ticks_ % 100 == 0) {
        const double workers = std::min(2 - own - others, std::exchange(busy_ticks_, 0) * cpu_each / 100);
        dispatcher.observe({.cores = 2, .cpu = (workers + own + others) / 2, .workers = workers}, now);
      }
      settle();
    }
  }

  /// Does all that the threads would do at this moment.
  void settle() {
    sched::Jobs dropped;
    dispatcher.expire(now, dropped);
    note(dropped);
    sched::Crew& crew = dispatcher.crew();
    while (crew.shortfall(dispatcher.waiting()) > 0) {
      threads_.emplace_back();
      crew.hire(now);
    }
    rouse();
    do {
      roused_ = false;
      threads_.remove_if([&](Thread& thread) { return !serve(thread); });
    } while (roused_);
  }

  int sleepers() const { return static_cast<int>(std::ranges::count(threads_, true, &Thread::asleep)); }
  sched::Load load() const { return dispatcher.load(now); }

  Clock::time_point now = Clock::time_point() + std::chrono::hours(1);
  double cpu_each = 1;

  // Of two cores, which CPU-bound jobs share after these have had theirs.
  double own = 0;
  double others = 0;

  sched::Dispatcher dispatcher;
  std::deque<Record> records;
  std::function<void(const Record&)> on_begin;

 private:
  struct Thread : sched::Worker {
    Record* record = nullptr;
    Clock::time_point until;
  };

  /// For one millisecond.
  void share_cores() {
    const sched::Seconds tick = std::chrono::milliseconds(1);
    const int busy = dispatcher.crew().busy();
    const double got = std::min<double>(busy, 2 - own - others);
    for (Thread& thread : threads_) {
      if (thread.record != nullptr)
        thread.until += std::chrono::duration_cast<Clock::duration>(tick * (1 - got / busy));
    }
    workers_cpu_ += got * tick;
    const double part = tick / sched::Capacity::interval;
    use_.own += (own + got) * part;
    use_.others += others * part;
    if (now.time_since_epoch() % sched::Capacity::interval == Clock::duration()) {
      dispatcher.observe_cores(std::exchange(use_, {.cores = 2}), workers_cpu_, now);
    }
  }

  void rouse() {
    while (dispatcher.crew().wake_for(dispatcher.ready()) != nullptr) roused_ = true;
  }

  /// False if the thread retires.
  bool serve(Thread& thread) {
    if ((thread.asleep || thread.record != nullptr) && now < thread.until) return true;
    dispatcher.crew().wake(thread);
    if (Record* const done = std::exchange(thread.record, nullptr)) {
      sched::Jobs finished;
      dispatcher.finish(done->job, sched::Job::Ending::whole, true, now, finished, {.own = done->takes});
      done->ended = now;
    }
    if (dispatcher.crew().retire_excess(now)) return false;
    if (const auto job = dispatcher.take(thread, now)) {
      thread.record = by_job_.at(&**job);
      thread.record->began = now;
      thread.until = now + thread.record->takes;
      if (on_begin) on_begin(*thread.record);
      rouse();
      return true;
    }
    const auto until = dispatcher.crew().rest(thread, now);
    thread.until = until.value_or(now);
    return until.has_value();
  }

  void note(const sched::Jobs& dropped) {
    for (const sched::Job& job : dropped) {
      Record& record = *by_job_.at(&job);
      record.ended = now;
      record.cause = job.dropped_for;
    }
  }

  const bool cpu_bound_;
  sched::MachineUse use_{.cores = 2};
  sched::Seconds workers_cpu_{};
  std::list<Thread> threads_;
  std::map<const sched::Job*, Record*> by_job_;
  bool roused_ = false;
  int ticks_ = 0;
  int busy_ticks_ = 0;
};

}  // namespace watchword::testing
