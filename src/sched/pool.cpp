#include "sched/pool.hpp"

#include <pthread.h>

#include <cmath>
#include <condition_variable>
#include <mutex>
#include <thread>

#include "sched/dispatcher.hpp"
#include "sched/named_pools.hpp"
#include "sched/sampler.hpp"

namespace watchword::sched {
namespace {

constexpr std::chrono::milliseconds sampling_interval(100);

thread_local bool caller_runs_forbidden = false;

Rules checked(const Rules& rules) {
  if (rules.core_threads < 0 || rules.max_threads < std::max(1, rules.core_threads)) {
    throw std::invalid_argument("a pool needs max_threads of at least 1, and core_threads from 0 to that");
  }
  if (rules.express_threads < 0 || rules.express_threads >= std::max(1, rules.core_threads)) {
    throw std::invalid_argument("a pool needs fewer express_threads than core_threads");
  }
  if (rules.max_jobs == 0) throw std::invalid_argument("a pool needs max_jobs of at least 1");
  for (const Clock::duration time : {rules.ageing, rules.keep_alive}) {
    if (time < Clock::duration() || time > std::chrono::years(25)) {  // More could overflow the clock.
      throw std::invalid_argument("a pool needs ageing and keep_alive from 0 to 25 years");
    }
  }
  return rules;
}

/// A wait for a far time can overflow inside libstdc++ and return at once.
Clock::time_point reachable(Clock::time_point time) { return std::min(time, Clock::now() + std::chrono::hours(1)); }

}  // namespace

void forbid_caller_runs() { caller_runs_forbidden = true; }

/// The threads and the lock around a Dispatcher. No job, callback or destructor of the user's runs under the lock.
///
/// One more thread, the timer thread, watches deadlines and the machine, and starts and joins the extra workers. So no
/// submitter pays for a new thread, and none passes on its priority or affinity.
class Pool::State {
 public:
  explicit State(PoolOptions options) : options_(std::move(options)), dispatcher_(checked(options_.rules)) {}

  void start() {
    const Lock lock(mutex_);
    while (dispatcher_.crew().shortfall(0) > 0) start_worker();
    if (options_.rules.max_threads > options_.rules.core_threads || options_.rules.cpu_bound) start_timer();
  }

  void resize(const Sizing& sizing) {
    const Lock lock(mutex_);
    Rules rules = dispatcher_.rules();
    if (rules.sizing() == sizing || dispatcher_.closed()) return;
    rules.resize(sizing);
    dispatcher_.resize(checked(rules).sizing());
    wake_workers(std::numeric_limits<std::size_t>::max());
    start_timer();
    timer_woken_.notify_one();
  }

  void set_reject(RejectPolicy reject) {
    const Lock lock(mutex_);
    options_.reject.swap(reject);
  }

  template <class Action>
  auto with_lock(Action action) {
    const Lock lock(mutex_);
    return action(dispatcher_);
  }

  bool offer(Jobs newcomer) {
    const auto job = newcomer.begin();
    if (job->options.stop.stop_possible()) {
      job->on_cancel =
          std::make_unique<std::stop_callback<std::function<void()>>>(job->options.stop, [this, job] { cancel(job); });
    }
    Newcomer overflow(*this, newcomer);
    if (!overflow.retry() && overflow.why().cause != Cause::shut_down) {
      const RejectPolicy reject = with_lock([this](const Dispatcher&) { return options_.reject; });
      if (reject) attempt([&] { reject(overflow); });
    }
    if (newcomer.empty()) return true;
    with_lock([](Dispatcher& dispatcher) { dispatcher.count_refusal(); });
    job->body(&overflow.why(), {});
    return false;
  }

  void hold(bool held) {
    const Lock lock(mutex_);
    dispatcher_.hold(held);
    rouse();
  }

  void wait_for_idle() {
    Lock lock(mutex_);
    wait_for_idle(lock);
  }

  void shut_down(Shutdown how) {
    Lock lock(mutex_);
    dispatcher_.close();
    if (how == Shutdown::discard) {
      Jobs dropped;
      dispatcher_.discard_all(dropped);
      stop_overdue(lock, never);
      answer(lock, dropped);
    }
    rouse();
    wait_for_idle(lock);
    ending_ = true;
    for (Thread& worker : workers_) worker.woken.notify_one();
    timer_woken_.notify_one();
    lock.unlock();
    // Once it is ending, no thread touches these lists.
    std::call_once(joined_, [this] {
      if (timer_.joinable()) timer_.join();
      for (std::list<Thread>* threads : {&workers_, &retired_}) {
        for (Thread& worker : *threads) worker.thread.join();
      }
    });
  }

  Seconds cpu_time() {
    const Lock lock(mutex_);
    return workers_cpu();
  }

  void report_exception() const noexcept {
    try {
      if (options_.report) options_.report(std::current_exception());
    } catch (...) {  // NOLINT(bugprone-empty-catch): there is nobody left to tell.
    }
  }

 private:
  using Lock = std::unique_lock<std::mutex>;

  struct Thread : Worker {
    std::condition_variable woken;
    std::optional<clockid_t> clock;  ///< Of its CPU time, while it serves.
    std::thread thread;
  };

  class Newcomer final : public Overflow {
   public:
    Newcomer(State& pool, Jobs& job) : pool_(pool), job_(job) {}

    const JobOptions& job() const override { return *options_; }
    const Failure& why() const override { return why_; }
    bool retry() override { return enqueue(Eviction::none); }
    bool discard_oldest() override { return enqueue(Eviction::same_or_lower); }
    bool discard_lower() override { return enqueue(Eviction::lower); }
    bool run_here() override { return !job_.empty() && !caller_runs_forbidden && pool_.run_on_caller(job_); }

   private:
    bool enqueue(Eviction eviction) {
      if (job_.empty()) return false;
      std::optional<Failure> failure = pool_.enqueue(job_, eviction);
      if (!failure) return true;
      why_ = std::move(*failure);
      options_ = job_.front().options;
      return false;
    }

    State& pool_;
    Jobs& job_;
    std::optional<JobOptions> options_;
    Failure why_{};
  };

  Seconds workers_cpu() const {
    Seconds total = spent_;
    for (const Thread& worker : workers_) total += worker.clock ? read_cpu_clock(*worker.clock) : Seconds();
    return total;
  }

  template <class Action>
  void attempt(const Action& action) const {
    try {
      action();
    } catch (...) {
      report_exception();
    }
  }

  /// The lock is held for less time than it takes to sleep on it.
  static void acquire(Lock& lock) {
    for (int spin = 0; spin < 100; ++spin) {
      if (lock.try_lock()) return;
#if defined(__x86_64__)
      for (int pause = 0; pause <= spin; ++pause) __builtin_ia32_pause();
#endif
    }
    lock.lock();
  }

  std::optional<Failure> enqueue(Jobs& newcomer, Eviction eviction) {
    const Clock::time_point deadline = newcomer.front().options.deadline;
    const Clock::time_point now = Clock::now();
    Jobs dropped;
    Lock lock(mutex_, std::defer_lock);
    acquire(lock);
    watch(deadline);
    std::optional<Failure> failure = dispatcher_.offer(newcomer, eviction, now, dropped);
    rouse();
    answer(lock, dropped);
    return failure;
  }

  bool run_on_caller(Jobs& newcomer) {
    const auto job = newcomer.begin();
    Jobs finished;
    Lock lock(mutex_);
    watch(job->options.deadline);
    if (job->options.stop.stop_requested() || !dispatcher_.begin_on_caller(newcomer, Clock::now())) return false;
    run(lock, job, false, finished);
    return true;
  }

  void cancel(Jobs::iterator job) {
    job->stop.request_stop();
    Jobs dropped;
    Lock lock(mutex_);
    dispatcher_.cancel(job, dropped);
    answer(lock, dropped);
  }

  /// Gives the time of its end.
  Clock::time_point run(Lock& lock, Jobs::iterator job, bool on_worker, Jobs& finished) {
    const Clock::time_point began = job->since;
    lock.unlock();
    finished.clear();
    const bool metered = options_.rules.cpu_bound;
    const Seconds cpu_before = metered ? read_cpu_clock() : Seconds();
    const Job::Ending ending = std::exchange(job->body, nullptr)(nullptr, job->stop.get_token());
    const CpuTime cpu = metered ? CpuTime{read_cpu_clock() - cpu_before, take_helper_time()} : CpuTime();
    job->on_cancel.reset();
    const Clock::time_point now = Clock::now();
    // Jobs this short are bound by the lock, and one thread that has the queue in its cache outruns several.
    if (on_worker && now - began < std::chrono::microseconds(2) && !lock.try_lock()) {
      std::this_thread::sleep_for(std::chrono::microseconds(200));
    }
    if (!lock.owns_lock()) acquire(lock);
    spent_ += cpu.helpers;
    dispatcher_.finish(job, ending, on_worker, now, finished, cpu);
    tell_if_idle();
    return now;
  }

  void answer(Lock& lock, Jobs& dropped) {
    if (dropped.empty()) return;
    without_lock(lock, [&] {
      for (; !dropped.empty(); dropped.pop_front()) {
        const Failure failure{dropped.front().dropped_for};
        dropped.front().body(&failure, {});
      }
    });
  }

  void stop_overdue(Lock& lock, Clock::time_point time) {
    without_lock(lock, [sources = dispatcher_.overdue(time)] {
      for (const std::stop_source& source : sources) source.request_stop();
    });
  }

  /// The pool is not idle meanwhile.
  template <class Action>
  void without_lock(Lock& lock, const Action& action) {
    ++answering_;
    lock.unlock();
    action();
    lock.lock();
    --answering_;
    tell_if_idle();
  }

  bool idle() const { return dispatcher_.idle() && answering_ == 0; }

  void tell_if_idle() {
    if (awaiting_idle_ > 0 && idle()) became_idle_.notify_all();
  }

  void wait_for_idle(Lock& lock) {
    ++awaiting_idle_;
    became_idle_.wait(lock, [this] { return idle(); });
    --awaiting_idle_;
  }

  void wake_workers(std::size_t ready) {
    while (Worker* const worker = dispatcher_.crew().wake_for(ready)) static_cast<Thread*>(worker)->woken.notify_one();
  }

  void rouse() {
    wake_workers(dispatcher_.ready());
    const Crew& crew = dispatcher_.crew();
    if (!crew.needs_observing(dispatcher_.waiting())) return;
    was_pressed_ = true;
    if (!observing_ || crew.shortfall(dispatcher_.waiting()) > 0) timer_woken_.notify_one();
  }

  void watch(Clock::time_point deadline) {
    if (deadline >= timer_due_ || dispatcher_.closed()) return;
    start_timer();
    timer_due_ = deadline;
    timer_woken_.notify_one();
  }

  void start_timer() {
    if (!timer_.joinable()) timer_ = std::thread([this] { keep(); });
  }

  void start_worker() {
    std::list<Thread> hired(1);
    hired.front().thread = std::thread([this, self = hired.begin()] {
      if (options_.set_up) attempt(options_.set_up);
      serve(self);
      if (options_.tear_down) attempt(options_.tear_down);
    });
    workers_.splice(workers_.end(), hired);
    dispatcher_.crew().hire(Clock::now());
  }

  void serve(std::list<Thread>::iterator self) {
    Jobs left;
    Lock lock(mutex_);
    pthread_getcpuclockid(pthread_self(), &self->clock.emplace());
    for (Clock::time_point now = Clock::now(); !ending_;) {
      Jobs dropped;
      dispatcher_.expire(now, dropped);
      if (!dropped.empty()) {
        answer(lock, dropped);
        now = Clock::now();
        continue;
      }
      if (dispatcher_.crew().retire_excess(now)) return retire(self);
      if (const auto job = dispatcher_.take(*self, now)) {
        if (dispatcher_.rules().express_threads > 0) rouse();
        now = run(lock, *job, true, left);
        continue;
      }
      const auto until = dispatcher_.crew().rest(*self, now);
      if (!until) return retire(self);
      self->woken.wait_until(lock, reachable(*until), [&] { return !self->asleep || ending_; });
      dispatcher_.crew().wake(*self);
      now = Clock::now();
    }
    dispatcher_.crew().dismiss();
    stop_clock(*self);
  }

  void stop_clock(Thread& self) { spent_ += read_cpu_clock(*std::exchange(self.clock, std::nullopt)); }

  void retire(std::list<Thread>::iterator self) {
    stop_clock(*self);
    retired_.splice(retired_.end(), workers_, self);
    wake_workers(dispatcher_.ready());
    timer_woken_.notify_one();
  }

  void observe_for_crew(MachineUse machine, Clock::time_point now) {
    const Seconds cpu = workers_cpu();
    machine.workers = (cpu - std::exchange(observed_cpu_, cpu)) / Seconds(now - std::exchange(observed_, now));
    dispatcher_.observe(machine, now);
  }

  /// Reading the machine ten times a second would cost an idle server more than a still camera does.
  void choose_to_observe(Clock::time_point now) {
    if (std::exchange(was_pressed_, false) || dispatcher_.crew().needs_observing(dispatcher_.waiting())) {
      observe_until_ = now + std::chrono::seconds(1);
    }
    observing_ = now < observe_until_;
  }

  void keep() {
    pthread_setname_np(pthread_self(), "pool-timer");
    Sampler for_crew(true, sampling_interval);
    Sampler for_admission(options_.rules.cpu_bound, Capacity::interval);
    Lock lock(mutex_);
    observed_ = Clock::now();
    dispatcher_.observe({.cores = core_budget()}, observed_);
    while (!ending_) {
      std::list<Thread> retired = std::exchange(retired_, {});
      const bool observing = observing_;
      lock.unlock();
      for (Thread& worker : retired) worker.thread.join();
      const std::optional<MachineUse> machine = observing ? for_crew.read_if_due() : std::nullopt;
      const std::optional<MachineUse> cores = for_admission.read_if_due();
      lock.lock();

      const Clock::time_point now = Clock::now();
      if (machine) observe_for_crew(*machine, now);
      if (cores) dispatcher_.observe_cores(*cores, workers_cpu(), now);
      Jobs dropped;
      dispatcher_.expire(now, dropped);
      answer(lock, dropped);
      stop_overdue(lock, now);
      if (ending_) break;
      hire();
      choose_to_observe(now);
      timer_due_ = std::min({observing_ ? for_crew.due() : never, for_admission.due(), dispatcher_.next_deadline(now)});
      if (retired_.empty()) timer_woken_.wait_until(lock, reachable(timer_due_));
    }
  }

  void hire() try {
    while (dispatcher_.crew().shortfall(dispatcher_.waiting()) > 0) start_worker();
  } catch (const std::system_error&) {  // NOLINT(bugprone-empty-catch): the next sample tries again.
  }

  PoolOptions options_;  ///< Only `reject` changes, under the lock. The dispatcher has the present rules.

  std::mutex mutex_;
  Dispatcher dispatcher_;
  std::list<Thread> workers_;
  std::list<Thread> retired_;
  Seconds spent_{};  ///< By workers that have ended, and by jobs' helpers.
  int answering_ = 0;
  int awaiting_idle_ = 0;
  std::condition_variable became_idle_;
  bool ending_ = false;
  std::once_flag joined_;

  std::thread timer_;
  std::condition_variable timer_woken_;
  Clock::time_point timer_due_ = never;
  bool was_pressed_ = false;
  bool observing_ = false;
  Clock::time_point observe_until_;
  Clock::time_point observed_;
  Seconds observed_cpu_{};
};

Pool::Pool(PoolOptions options) {
  std::string name = options.name;
  state_ = std::make_unique<State>(std::move(options));
  try {
    state_->start();
    if (!name.empty()) list_pool(std::move(name), *this);
  } catch (...) {
    shut_down(Shutdown::discard);
    throw;
  }
}

Pool::~Pool() {
  shut_down(Shutdown::discard);
  unlist_pool(*this);
}

bool Pool::offer(JobOptions options, bool takes_token, Job::Body body) {
  if (!std::isfinite(options.units + options.later_units) || options.units < 0 || options.later_units < 0) {
    throw std::invalid_argument("a job's units must be finite, and not negative");
  }
  Jobs newcomer;
  Job& job = newcomer.emplace_back(std::move(options), std::move(body));
  if (takes_token) job.stop = std::stop_source();
  return state_->offer(std::move(newcomer));
}

std::optional<Failure> Pool::forecast(const JobOptions& options, Eviction eviction) const {
  return state_->with_lock(
      [&](Dispatcher& dispatcher) { return dispatcher.forecast(options, eviction, Clock::now()); });
}

Seconds Pool::predict(double units) const {
  return state_->with_lock([&](const Dispatcher& dispatcher) { return dispatcher.predict({1, units}); });
}

Load Pool::load() const {
  return state_->with_lock([](const Dispatcher& dispatcher) { return dispatcher.load(Clock::now()); });
}

Sizing Pool::sizing() const {
  return state_->with_lock([](const Dispatcher& dispatcher) { return dispatcher.rules().sizing(); });
}

void Pool::resize(const Sizing& sizing) { state_->resize(sizing); }
void Pool::set_reject(RejectPolicy reject) { state_->set_reject(std::move(reject)); }
void Pool::hold(bool held) { state_->hold(held); }
void Pool::wait_for_idle() { state_->wait_for_idle(); }
void Pool::shut_down(Shutdown how) { state_->shut_down(how); }
Seconds Pool::cpu_time() const { return state_->cpu_time(); }
void Pool::report_exception() const noexcept { state_->report_exception(); }

}  // namespace watchword::sched
