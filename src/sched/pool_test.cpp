#include "sched/pool.hpp"

#include <gtest/gtest.h>

#include <latch>
#include <random>
#include <thread>

#include "sched/cpu_time.hpp"

namespace watchword::sched {
namespace {

using namespace std::chrono_literals;

template <class T>
std::optional<Cause> cause_of(std::future<T> future) try {
  future.get();
  return std::nullopt;
} catch (const JobError& error) {
  return error.failure.cause;
}

void wait_for_stop(const std::stop_token& stop) {
  std::latch stopped(1);
  const std::stop_callback on_stop(stop, [&] { stopped.count_down(); });
  stopped.wait();
}

/// Returns once a worker runs a job that ends only when it is asked to.
std::future<void> occupy(Pool& pool, const JobOptions& options = {}) {
  std::promise<void> begun;
  const auto beginning = begun.get_future();
  auto ending = pool.submit(
      [told = std::move(begun)](const std::stop_token& stop) mutable {
        told.set_value();
        wait_for_stop(stop);
      },
      options);
  beginning.wait();
  return ending;
}

TEST(Pool, GivesValuesAndExceptionsAndItsWorkerOutlivesThem) {
  std::atomic<int> reported = 0;
  Pool pool({.rules = {.core_threads = 1}, .report = [&](const std::exception_ptr&) { ++reported; }});
  EXPECT_THROW(pool.submit([] { throw std::range_error("of the job"); }).get(), std::range_error);
  pool.submit([] {}, [](const Answer<void>&) { throw std::range_error("of the callback"); });
  EXPECT_EQ(*pool.submit([owned = std::make_unique<int>(7)]() mutable { return std::move(owned); }).get(), 7);
  pool.wait_for_idle();
  EXPECT_EQ(reported, 1);
  EXPECT_EQ(pool.load().counts.failed, 1);
}

TEST(Pool, AJobExpiresOrIsCancelledAndFreedWhileEveryWorkerIsBusy) {
  Pool pool({.rules = {.core_threads = 1}});
  occupy(pool);
  std::promise<void> held;
  auto freed = held.get_future();
  const auto cause = cause_of(pool.submit([kept = std::move(held)] {}, {.deadline = Clock::now() + 100ms}));
  EXPECT_TRUE(cause == Cause::expired || cause == Cause::too_late);
  EXPECT_THROW(freed.get(), std::future_error);

  std::stop_source source;
  auto cancelled = pool.submit([] {}, {.stop = source.get_token()});
  source.request_stop();
  EXPECT_EQ(cause_of(std::move(cancelled)), Cause::cancelled);
  EXPECT_EQ(cause_of(pool.submit([] {}, {.stop = source.get_token()})), Cause::cancelled);
}

TEST(Pool, ARunningJobIsAskedToStopByItsTokenOrItsDeadline) {
  Pool pool({.rules = {.core_threads = 1}});
  std::stop_source source;
  auto cancelled = occupy(pool, {.stop = source.get_token()});
  source.request_stop();
  EXPECT_EQ(cause_of(std::move(cancelled)), std::nullopt);
  EXPECT_NE(cause_of(pool.submit(&wait_for_stop, {.deadline = Clock::now() + 100ms})), Cause::cancelled);
}

TEST(Pool, TheCallerRunsOutsideTheLockButNeverOnANetworkThread) {
  Pool pool({.rules = {.core_threads = 1, .max_jobs = 1}, .reject = &Overflow::run_here});
  occupy(pool);
  std::ignore = pool.submit([] {});
  const auto where = [&] { return std::pair(std::this_thread::get_id(), pool.load().counts.running); };
  EXPECT_EQ(pool.submit(where).get(), std::pair(std::this_thread::get_id(), 2UL));
  std::jthread([&] {
    forbid_caller_runs();
    EXPECT_EQ(cause_of(pool.submit(where)), Cause::too_many_jobs);
  }).join();
}

TEST(Pool, APolicyOfTheUsersOwnSeesTheJobAndMayEvict) {
  Pool pool({.rules = {.core_threads = 1, .max_bytes = 10}, .reject = [](Overflow& overflow) {
               EXPECT_EQ(overflow.why().cause, Cause::too_many_bytes);
               if (overflow.job().units == 2) overflow.discard_oldest();
             }});
  occupy(pool);
  auto oldest = pool.submit([] {}, {.bytes = 10});
  EXPECT_EQ(cause_of(pool.submit([] {}, {.bytes = 5})), Cause::too_many_bytes);
  std::ignore = pool.submit([] {}, {.bytes = 5, .units = 2});
  EXPECT_EQ(cause_of(std::move(oldest)), Cause::evicted);
}

TEST(Pool, DrainingRunsWhatWaitsDiscardingDoesNotAndBothRefuseMore) {
  for (const auto how : {Pool::Shutdown::drain, Pool::Shutdown::discard}) {
    Pool pool;
    pool.hold(true);
    auto waiting = pool.submit([] {});
    pool.shut_down(how);
    EXPECT_EQ(cause_of(std::move(waiting)).has_value(), how == Pool::Shutdown::discard);
    EXPECT_EQ(cause_of(pool.submit([] {})), Cause::shut_down);
  }
}

TEST(Pool, ACpuBoundJobCostsTheCpuTimeOfItsHelpersToo) {
  Pool pool({.rules = {.core_threads = 1, .cpu_bound = true}});
  pool.submit([] { add_helper_time(1h); }).get();
  pool.wait_for_idle();
  EXPECT_GE(pool.predict(1), 1h);
  EXPECT_GE(pool.cpu_time(), 1h);
}

TEST(Pool, ContradictoryRulesAreRefused) {
  EXPECT_THROW(Pool({.rules = {.core_threads = 3, .max_threads = 2}}), std::invalid_argument);
  EXPECT_THROW(Pool({.rules = {.max_jobs = 0}}), std::invalid_argument);
}

struct Tally {
  std::atomic<int> offered = 0;
  std::atomic<int> answered = 0;
  std::atomic<int> ran = 0;
};

void submit_at_random(Pool& pool, Tally& tally, unsigned seed) {
  std::mt19937 chance(seed);
  std::stop_source source;
  for (int count = 0; count < 150; ++count) {
    const auto work = [&, kind = chance() % 10] {
      ++tally.ran;
      if (kind == 0) throw std::runtime_error("on purpose");
      if (kind < 4) std::this_thread::yield();
    };
    pool.submit(work, [&](const Answer<void>&) { ++tally.answered; },
                {.priority = static_cast<Priority>(chance() % 4),
                 .deadline = chance() % 3 == 0 ? Clock::now() + 1us * static_cast<int>(chance() % 2000) : never,
                 .stop = source.get_token()});
    if (chance() % 10 == 0) std::exchange(source, {}).request_stop();
    ++tally.offered;
    tally.offered.notify_all();
  }
}

TEST(Pool, EveryJobIsAnsweredOnceWheneverItShutsDown) {
  const std::array<RejectPolicy, 3> policies{nullptr, &Overflow::run_here, &Overflow::discard_oldest};
  for (unsigned seed = 0; seed < 120; ++seed) {
    std::mt19937 chance(seed);
    Tally tally;
    std::atomic<int> workers = 0;
    Pool pool({.rules = {.core_threads = static_cast<int>(chance() % 3),
                         .max_threads = 4,
                         .keep_alive = 100us * (chance() % 3),
                         .controller = chance() % 2 == 0,
                         .max_jobs = 1 + chance() % 20,
                         .cpu_bound = seed % 2 == 0},
               .reject = policies[seed % 3],
               .set_up = [&] { ++workers; },
               .tear_down = [&] { --workers; }});
    std::vector<std::jthread> clients(3);
    for (auto& client : clients) client = std::jthread(submit_at_random, std::ref(pool), std::ref(tally), chance());
    for (int moment = static_cast<int>(chance() % 450), seen = 0; seen < moment; seen = tally.offered) {
      tally.offered.wait(seen);
    }
    pool.shut_down(chance() % 2 == 0 ? Pool::Shutdown::drain : Pool::Shutdown::discard);
    EXPECT_EQ(workers, 0);
    clients.clear();

    const Counts counts = pool.load().counts;
    ASSERT_TRUE(counts.balances()) << seed;
    ASSERT_EQ(tally.answered, 450) << seed;
    ASSERT_EQ(counts.offered, 450) << seed;
    ASSERT_EQ(counts.completed + counts.failed, tally.ran) << seed;
    ASSERT_EQ(counts.queued + counts.running, 0) << seed;
  }
}

}  // namespace
}  // namespace watchword::sched
