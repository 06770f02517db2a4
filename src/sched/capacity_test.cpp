// Admission by the cores that are to be had.

#include "sched/capacity.hpp"

#include <gtest/gtest.h>

#include <random>

#include "sched/simulation.hpp"

namespace watchword::sched {
namespace {

using namespace std::chrono_literals;

void repeat(Capacity& capacity, const Capacity::Sample& sample, Clock::duration time) {
  for (; time > 0s; time -= Capacity::interval) capacity.observe(sample);
}

TEST(Capacity, AnotherProgramCountsForMoreTheLongerItHasRun) {
  Capacity capacity;
  repeat(capacity, {{.cores = 2, .own = 0.5}}, 20s);
  EXPECT_NEAR(capacity.over(20s), 1.5, 0.01);
  const Capacity::Sample shared{{.cores = 2, .own = 0.5, .others = 1}};
  repeat(capacity, shared, 1s);
  EXPECT_NEAR(capacity.over(2s), 0.5, 0.01);
  EXPECT_GT(capacity.over(20s), 1.3);
  repeat(capacity, shared, 6s);
  EXPECT_NEAR(capacity.over(20s), 0.5, 0.01);
  repeat(capacity, {{.cores = 2, .own = 0.5}}, 500ms);
  EXPECT_NEAR(capacity.over(20s), 1.5, 0.01);
}

TEST(Capacity, LoadingAModelIsNotTakenForLastingWork) {
  Capacity capacity;
  repeat(capacity, {{.cores = 2, .own = 2}}, 2s);
  EXPECT_NEAR(capacity.over(20s), 2, 0.01);
}

TEST(Capacity, AFullMachineIsExpectedToGiveWayUntilItIsSeenNotTo) {
  Capacity capacity;
  repeat(capacity, {{.cores = 2, .others = 2, .others_nice = 2}}, 30s);
  EXPECT_NEAR(capacity.over(20s), 2, 0.01);
  const Capacity::Sample full{{.cores = 2, .others = 2}};
  repeat(capacity, full, 30s);
  EXPECT_NEAR(capacity.over(20s), 1, 0.01);
  repeat(capacity, {{.cores = 2, .own = 0.2, .others = 1.8}, 2, 0.2}, 1s);
  repeat(capacity, full, 30s);
  EXPECT_NEAR(capacity.over(20s), 0.2, 0.01);
}

TEST(Capacity, WorkersThatAreThrottledHaveNoMoreThanTheyGet) {
  Capacity capacity;
  repeat(capacity, {{.cores = 4, .own = 1}, 4, 1}, 10s);
  EXPECT_NEAR(capacity.over(20s), 1, 0.01);
}

/// Two workers on two cores, beside a camera that takes 0.4 of one. A job is 11 units, and costs about 250 ms.
class SharedMachine : public ::testing::Test {
 protected:
  using Record = testing::Simulation::Record;

  void SetUp() override { pool.own = 0.4; }

  void learn_prices() {
    for (int count = 0; count < 5; ++count) {
      submit();
      pool.run_for(3s);
    }
  }

  const Record& submit(Clock::time_point deadline = never) {
    return pool.submit(1ms * (225 + chance_() % 50), {.deadline = deadline, .units = 11});
  }

  void burst() {
    start = pool.now;
    for (int count = 0; count < 300; ++count) submit(start + 20s);
  }

  /// Of the burst's jobs.
  template <class Predicate>
  int count_of(Predicate predicate) const {
    return std::ranges::count_if(pool.records,
                                 [&](const Record& it) { return it.options.deadline != never && predicate(it); });
  }

  int turned_away_after(Clock::duration time) const {
    return count_of([&](const Record& it) { return it.cause == Cause::fell_behind && it.ended > start + time; });
  }

  /// `core_seconds` were to be had until the deadline.
  void expect_none_late_and_the_cores_used(double core_seconds, double least_share) {
    pool.run_for(start + 21s - pool.now);
    EXPECT_EQ(count_of([](const Record& it) { return it.ended >= it.options.deadline; }), 0);
    EXPECT_GE(count_of([](const Record& it) { return !it.cause; }), least_share * core_seconds / 0.25);
    EXPECT_TRUE(pool.load().counts.balances());
  }

  std::mt19937 chance_{1};
  testing::Simulation pool{{.core_threads = 2, .cpu_bound = true, .unit_guess = 30ms}};
  Clock::time_point start;
};

TEST_F(SharedMachine, OnAQuietOneItAcceptsWhatTheCoresCanDo) {
  learn_prices();
  burst();
  expect_none_late_and_the_cores_used(1.6 * 20, 0.95);
  EXPECT_LE(turned_away_after(-1s), 4);
}

TEST_F(SharedMachine, AProgramThatCameWhileThePoolWasIdleIsAllowedForFromTheStart) {
  learn_prices();
  pool.others = 1;
  pool.run_for(1min);
  burst();
  expect_none_late_and_the_cores_used(0.6 * 20, 0.9);
  EXPECT_LE(turned_away_after(-1s), 1);
}

TEST_F(SharedMachine, AfterAProgramThatCameJustBeforeTheJobsThatCannotMakeItAreToldEarly) {
  learn_prices();
  pool.others = 1;
  pool.run_for(200ms);
  burst();
  expect_none_late_and_the_cores_used(0.6 * 20, 0.93);
  EXPECT_LE(turned_away_after(6s), 4);
}

TEST_F(SharedMachine, AProgramThatComesDuringTheBurstMakesNoneLate) {
  learn_prices();
  for (auto moment = 1s; moment < 18s; moment += 3s) {
    pool.records.clear();
    burst();
    pool.run_for(moment);
    pool.others = 1;
    expect_none_late_and_the_cores_used(0.6 * 20 + moment.count(), 0.88);
    EXPECT_LE(turned_away_after(moment + 6s), 4) << moment;
    pool.others = 0;
    pool.run_for(5s);
  }
}

TEST_F(SharedMachine, AProgramThatComesInTheLastSecondMakesLateOnlyTheJobsThatRun) {
  learn_prices();
  burst();
  pool.run_for(19s);
  pool.others = 1;
  pool.run_for(2s);
  EXPECT_LE(count_of([](const Record& it) { return it.ended >= it.options.deadline; }), 2);
}

TEST_F(SharedMachine, TheClientsOwnRushCostsLittleMoreThanTheTimeThatItTakes) {
  learn_prices();
  pool.others = 1.4;
  pool.run_for(500ms);
  burst();
  pool.run_for(500ms);
  pool.others = 0;
  expect_none_late_and_the_cores_used(1.6 * 19.5, 0.85);
}

TEST_F(SharedMachine, APoolThatKnowsNoPricesYetCorrectsItsGuessAtOnce) {
  pool.run_for(15s);
  burst();
  expect_none_late_and_the_cores_used(1.6 * 20, 0.93);
  EXPECT_LE(turned_away_after(10s), 8);
}

TEST_F(SharedMachine, ALongRestDoesNotMakeItPromiseWhatItKnowsItCannotDo) {
  for (int round = 0; round < 4; ++round) learn_prices();
  pool.run_for(2min);
  EXPECT_EQ(submit(pool.now + 100ms).cause, Cause::too_late);
  EXPECT_TRUE(submit(pool.now + 400ms).accepted);
}

TEST_F(SharedMachine, TheLaterStepsOfAcceptedJobsCountAgainstANewcomer) {
  learn_prices();
  int accepted = 0;
  for (int count = 0; count < 100; ++count) {
    accepted += pool.submit(250ms, {.deadline = pool.now + 20s, .units = 11, .later_units = 99}).accepted ? 1 : 0;
  }
  EXPECT_NEAR(accepted, 1.6 * 20 / 2.5, 1.5);
}

TEST_F(SharedMachine, ASeriesThatCannotEndInTimeEndsAtOnce) {
  learn_prices();
  const JobOptions step{.deadline = pool.now + 60s, .units = 11, .later_units = 3000, .continuation = true};
  EXPECT_FALSE(pool.submit(250ms, step).cause);
  pool.others = 1.2;
  pool.run_for(15s);
  EXPECT_EQ(pool.submit(250ms, step).cause, Cause::expired);
}

TEST_F(SharedMachine, AJobThatMoreImportantOnesPushPastItsDeadlineIsToldThen) {
  learn_prices();
  for (int count = 0; count < 4; ++count) submit();
  const Record& pushed = submit(pool.now + 3s);
  ASSERT_TRUE(pushed.waits());
  for (int count = 0; count < 30; ++count) pool.submit(250ms, {.priority = Priority::high, .units = 11});
  EXPECT_EQ(pushed.cause, Cause::fell_behind);
}

}  // namespace
}  // namespace watchword::sched
