#include "sched/stage.hpp"

#include <gmock/gmock.h>

#include <atomic>
#include <latch>
#include <random>

#include "sched/cores.hpp"
#include "sched/lane.hpp"
#include "sched/testing.hpp"

namespace watchword::sched {
namespace {

using ::testing::ElementsAre;

Admission always_append(const Backlog& /*backlog*/) { return Admission::append; }

struct StageTest : ::testing::Test {
  ManualExecutor executor;
  std::vector<int> seen;
  Stage<int>::Work note = [this](int& item, std::stop_token) {
    seen.push_back(item);
    return Verdict::completed;
  };
};

TEST_F(StageTest, TheNewestValueIsBoundAtDispatch) {
  Stage<int> stage(executor, note);
  for (const int item : {1, 2, 3}) stage.put(item);
  executor.run_all();

  EXPECT_THAT(seen, ElementsAre(3));
  EXPECT_EQ(stage.ledger().counts.replaced, 2);
  EXPECT_EQ(stage.ledger().counts.completed, 1);
}

TEST_F(StageTest, StagesTakeFairTurns) {
  Stage<int> busy(executor, note);
  Stage<int> quiet(executor, note);
  for (const int item : {1, 2, 3}) busy.offer(item, 0, always_append);
  quiet.put(9);
  executor.run_all();

  EXPECT_THAT(seen, ElementsAre(1, 9, 2, 3));
}

TEST_F(StageTest, TheRuleSeesTheBacklogAndBoundsIt) {
  Stage<int> stage(executor, note);
  const auto up_to_200_bytes = [](const Backlog& backlog) {
    return backlog.bytes < 200 ? Admission::append : Admission::refuse;
  };
  for (const int item : {1, 2, 3}) stage.offer(item, 100, up_to_200_bytes);
  executor.run_one();
  stage.offer(4, 100, [](const Backlog& backlog) { return backlog.count == 1 ? Admission::evict : Admission::refuse; });
  executor.run_all();

  EXPECT_THAT(seen, ElementsAre(1, 4));
  const Counts counts = stage.ledger().counts;
  EXPECT_EQ(counts.refused, 1);
  EXPECT_EQ(counts.evicted, 1);
  EXPECT_TRUE(counts.balances());
}

TEST_F(StageTest, AnExceptionIsAReportedFailureAndWorkGoesOn) {
  std::string reported;
  Stage<int> stage(
      executor, [](int& item, std::stop_token) { return item == 1 ? throw std::runtime_error("no") : Verdict::stale; },
      [&](std::string_view problem) { reported = problem; });
  for (const int item : {1, 2}) stage.offer(item, 0, always_append);
  executor.run_all();

  EXPECT_EQ(reported, "no");
  const Counts counts = stage.ledger().counts;
  EXPECT_EQ(counts.failed, 1);
  EXPECT_EQ(counts.completed, 1);
  EXPECT_EQ(counts.stale, 1);
}

TEST_F(StageTest, ATurnThatOutlivesItsStageDoesNothing) {
  Stage<int>(executor, note).put(1);
  EXPECT_TRUE(executor.run_one());
  EXPECT_TRUE(seen.empty());
}

TEST(Stage, ClosingStopsTheRunningItemCancelsTheWaitingOneAndRefusesMore) {
  Lane lane("test", 2);
  std::latch started(1);
  Stage<int> stage(lane, [&](int&, std::stop_token stop) {
    started.count_down();
    while (!stop.stop_requested()) std::this_thread::yield();
    return Verdict::cancelled;
  });
  stage.put(1);
  started.wait();
  stage.put(2);
  stage.close();
  stage.put(3);

  const Counts counts = stage.ledger().counts;
  EXPECT_EQ(counts.cancelled, 2);
  EXPECT_EQ(counts.refused, 1);
  EXPECT_EQ(counts.running, 0);
}

TEST(Stage, EverySnapshotBalancesAndOneWorkerAtATimeTouchesTheState) {
  constexpr int producers = 3;
  constexpr int items_each = 3000;
  Lane lane("test", 4);
  std::uint64_t worked = 0;  // Unguarded, for ThreadSanitizer to judge.
  Stage<int> stage(lane, [&](int& item, std::stop_token) {
    ++worked;
    return item % 2 == 0 ? Verdict::completed : Verdict::stale;
  });
  std::atomic<int> producing = producers;
  std::vector<std::jthread> threads;
  threads.reserve(producers);
  for (int seed = 0; seed < producers; ++seed) {
    threads.emplace_back([&, seed] {
      std::mt19937 random(seed);
      for (int item = 0; item < items_each; ++item) {
        stage.offer(item, 1, [&](const Backlog&) { return static_cast<Admission>(random() % 4); });
        if (random() % 100 == 0) stage.clear();
      }
      --producing;
    });
  }
  while (producing > 0) ASSERT_TRUE(stage.ledger().counts.balances());
  stage.close();

  const Counts counts = stage.ledger().counts;
  EXPECT_TRUE(counts.balances());
  EXPECT_EQ(counts.offered, producers * items_each);
  EXPECT_EQ(counts.completed, worked);
  EXPECT_EQ(counts.queued + counts.running, 0);
}

TEST(Latency, PercentilesDescribeTheRecentSamplesAndTotalsAllOfThem) {
  Latency latency;
  latency.add(std::chrono::hours(1));
  for (std::size_t sample = 1; sample <= Latency::window; ++sample) latency.add(std::chrono::milliseconds(sample));

  const LatencySummary summary = latency.summary();
  EXPECT_DOUBLE_EQ(summary.mean, 512.5);
  EXPECT_DOUBLE_EQ(summary.p50, 512);
  EXPECT_DOUBLE_EQ(summary.p95, 973);
  EXPECT_DOUBLE_EQ(summary.p99, 1014);
  EXPECT_DOUBLE_EQ(summary.max, 1024);
  EXPECT_EQ(summary.count, 1025);
  EXPECT_DOUBLE_EQ(summary.sum, 3'600'000 + 512.5 * 1024);
}

TEST(Cores, FollowTheAffinity) {
  std::jthread([] {
    cpu_set_t one{};
    CPU_SET(sched_getcpu(), &one);
    ASSERT_EQ(sched_setaffinity(0, sizeof one, &one), 0);
    EXPECT_EQ(usable_cores(), 1);
  }).join();
}

}  // namespace
}  // namespace watchword::sched
