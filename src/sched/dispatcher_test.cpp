#include <gtest/gtest.h>

#include <random>

#include "sched/simulation.hpp"

namespace watchword::sched {
namespace {

using namespace std::chrono_literals;
using testing::Simulation;
using Record = Simulation::Record;

/// Random rules, and random jobs in bursts and lulls.
class RandomTraffic : public ::testing::TestWithParam<int> {
 protected:
  int below(int end) { return static_cast<int>(chance_() % end); }

  Rules random_rules() {
    const int core = below(3);
    return {.core_threads = core,
            .max_threads = std::max(1, core + below(4)),
            .keep_alive = 50ms * below(5),
            .controller = below(2) == 0,
            .max_jobs = 1 + chance_() % 30,
            .max_bytes = 100 + chance_() % 1000,
            .max_wait = 100ms * (1 + below(10)),
            .ageing = 100ms * below(4),
            .favour_cheap = below(3) == 0 ? 5.0 : 0};
  }

  void submit_and_check_victims() {
    const int units = 1 + below(40);
    const JobOptions options{.priority = static_cast<Priority>(below(4)),
                             .deadline = below(2) == 0 ? never : pool.now + 1ms * below(400),
                             .bytes = chance_() % 150,
                             .units = static_cast<double>(units)};
    const auto eviction = static_cast<Eviction>(below(3));
    const std::vector<const Record*> before = waiting();
    const Record& newcomer = pool.submit(1ms * (units + below(10)), options, eviction);
    bool spared_one = false;
    for (const Record* record : before) {
      const bool evicted = record->cause == Cause::evicted;
      ASSERT_FALSE(evicted && spared_one) << "one that was older or less important stayed";
      spared_one = !evicted;
      if (!evicted) continue;
      ASSERT_TRUE(newcomer.accepted && eviction != Eviction::none);
      ASSERT_TRUE(record->options.priority < options.priority ||
                  (record->options.priority == options.priority && eviction == Eviction::same_or_lower));
    }
  }

  /// The lowest priority first, and the oldest first within each.
  std::vector<const Record*> waiting() const {
    std::vector<const Record*> found;
    for (const Record& record : pool.records) {
      if (record.waits()) found.push_back(&record);
    }
    std::ranges::stable_sort(found, {}, [](const Record* record) { return record->options.priority; });
    return found;
  }

  void check_order(const Record& begun) const {
    const auto rank = [&](const Record& record) {
      return record.submitted - std::to_underlying(record.options.priority) * rules.ageing;
    };
    EXPECT_LT(pool.now, begun.options.deadline);
    for (const Record* other : waiting()) {
      EXPECT_LE(rank(begun) - rank(*other), rules.favour_cheap > 0 ? rules.ageing / 2 : 0s);
    }
  }

  void check_state() const {
    const Load load = pool.load();
    std::size_t bytes = 0;
    const auto queued = waiting();
    for (const Record* record : queued) {
      bytes += record->options.bytes;
      ASSERT_GT(record->options.deadline, pool.now);
    }
    ASSERT_TRUE(load.counts.balances());
    ASSERT_EQ(std::pair(load.queue_length, load.queue_bytes), std::pair(queued.size(), bytes));
    ASSERT_TRUE(queued.size() <= rules.max_jobs && bytes <= rules.max_bytes);
    ASSERT_TRUE(rules.core_threads <= load.threads && load.threads <= rules.max_threads);
    ASSERT_TRUE(queued.empty() || (pool.sleepers() == 0 && load.busy > 0)) << "work waits while workers rest";
  }

  std::mt19937 chance_{static_cast<unsigned>(GetParam())};
  const Rules rules = random_rules();
  Simulation pool{rules};
};

TEST_P(RandomTraffic, KeepsOrderBoundsTheLedgerAndItsWorkers) {
  pool.cpu_each = below(2) == 0 ? 1 : 0.1;
  pool.on_begin = [this](const Record& begun) { check_order(begun); };
  for (int step = 0; step < 250 && !HasFailure(); ++step) {
    submit_and_check_victims();
    if (below(10) == 0) pool.cancel(pool.records[chance_() % pool.records.size()]);
    check_state();
    pool.run_for(1ms * (below(40) == 0 ? 300 : below(6)));
    check_state();
  }
  pool.run_for(2s);

  const Counts counts = pool.load().counts;
  const auto& records = pool.records;
  EXPECT_EQ(counts.offered, records.size());
  EXPECT_EQ(counts.accepted, std::ranges::count_if(records, [](const Record& it) { return it.ended.has_value(); }));
  EXPECT_EQ(counts.completed, std::ranges::count(records, std::optional<Cause>(), &Record::cause));
  EXPECT_EQ(counts.expired, std::ranges::count(records, Cause::expired, &Record::cause));
  EXPECT_EQ(counts.evicted, std::ranges::count(records, Cause::evicted, &Record::cause));
  EXPECT_EQ(counts.cancelled, std::ranges::count(records, Cause::cancelled, &Record::cause));
}

INSTANTIATE_TEST_SUITE_P(Seeds, RandomTraffic, ::testing::Range(0, 40));

TEST(Dispatcher, JobsOfOnePriorityRunInTheOrderThatTheyCame) {
  Simulation pool({.core_threads = 1});
  for (int count = 0; count < 20; ++count) pool.submit(5ms, {.units = 20.0 - count});
  pool.run_for(100ms);
  EXPECT_TRUE(std::ranges::is_sorted(pool.records, {}, &Record::began));
}

TEST(Dispatcher, ExpressThreadsTakeOnlyJobsThatAreFarCheaperThanThoseThatRun) {
  Simulation pool({.core_threads = 4, .express_threads = 2, .unit_guess = 1ms});
  for (int count = 0; count < 3; ++count) pool.submit(300ms, {.units = 300});
  const Record& lowly = pool.submit(30ms, {.priority = Priority::low, .units = 30});
  EXPECT_EQ(pool.load().busy, 2);
  for (int count = 0; count < 3; ++count) pool.submit(30ms, {.units = 30});
  EXPECT_EQ(pool.load().busy, 4);
  pool.run_for(100ms);
  EXPECT_EQ(pool.load().counts.completed, 3);
  EXPECT_TRUE(lowly.waits() && pool.records[2].waits());
  pool.run_for(600ms);
  EXPECT_EQ(pool.load().counts.completed, 7);
}

TEST(Dispatcher, AnOwnerWhoIsShutOutGetsOneExpressThread) {
  Simulation pool({.core_threads = 4, .express_threads = 2});
  for (int count = 0; count < 5; ++count) pool.submit(300ms, {.owner = 1});
  EXPECT_TRUE(pool.submit(300ms, {.owner = 2}).began);
  EXPECT_TRUE(pool.submit(300ms, {.owner = 2}).waits());
  EXPECT_EQ(pool.load().busy, 3);
}

TEST(Dispatcher, NoExpressJobSlowsOneWhoseDeadlineIsNear) {
  Simulation pool({.core_threads = 2, .express_threads = 1, .unit_guess = 1ms});
  pool.submit(300ms, {.deadline = pool.now + 500ms, .units = 300});
  EXPECT_TRUE(pool.submit(30ms, {.units = 30}).waits());
}

TEST(Dispatcher, ALowJobIsNotStarvedByCriticalOnes) {
  Simulation pool({.core_threads = 1, .ageing = 100ms});
  pool.submit(10ms);
  const Record& low = pool.submit(10ms, {.priority = Priority::low});
  for (int count = 0; count < 200; ++count) {
    pool.submit(10ms, {.priority = Priority::critical});
    pool.run_for(5ms);
  }
  ASSERT_TRUE(low.began);
  EXPECT_GE(low.began, low.submitted + 300ms);
}

TEST(Dispatcher, ACheapJobPassesDearOnesButNotOneThatItWouldMakeLate) {
  Simulation pool({.core_threads = 1, .favour_cheap = 5, .unit_guess = 1ms});
  pool.submit(100ms, {.units = 100});
  const Record& pressed = pool.submit(100ms, {.deadline = pool.now + 235ms, .units = 100});
  const Record& patient = pool.submit(100ms, {.units = 100});
  const Record& cheap = pool.submit(20ms, {.units = 20});
  pool.run_for(1s);
  EXPECT_TRUE(pressed.began && pressed.began < cheap.began && cheap.began < patient.began);
}

TEST(Dispatcher, AtThriceItsCapacityItStaysBusyAndWhatItAcceptsIsOnTime) {
  Simulation pool({.core_threads = 2});
  std::mt19937 chance(1);
  for (const auto end = pool.now + 20s; pool.now < end; pool.run_for(8ms)) {
    const int units = 20 + static_cast<int>(chance() % 60);
    pool.submit(1ms * units * (80 + chance() % 40) / 100,
                {.deadline = pool.now + 1s, .units = static_cast<double>(units)});
  }
  pool.run_for(2s);
  const auto on_time = std::ranges::count_if(
      pool.records, [](const Record& record) { return !record.cause && record.ended <= record.options.deadline; });
  EXPECT_GE(on_time, 0.99 * pool.load().counts.accepted);
  EXPECT_GE(pool.load().busy_time, 2 * 20s);
}

TEST(Dispatcher, OwnersTakeTurnsAndOnesBacklogIsNotHeldAgainstAnother) {
  Simulation pool({.core_threads = 1, .max_wait = 5s, .favour_cheap = 20, .unit_guess = 100ms});
  while (pool.submit(100ms, {.owner = 1}).accepted) {
  }
  std::vector<const Record*> few;
  few.reserve(3);
  for (int count = 0; count < 3; ++count) few.push_back(&pool.submit(100ms, {.deadline = pool.now + 2s, .owner = 2}));
  pool.run_for(10s);
  for (int count = 0; count < 3; ++count) {
    ASSERT_TRUE(few[count]->began);
    EXPECT_EQ(*few[count]->began - few[count]->submitted, 100ms + 200ms * count);
  }
}

TEST(Dispatcher, ASlowSpellDoesNotCloseItForGood) {
  Simulation pool({.core_threads = 1});
  pool.submit(3s);
  pool.run_for(3s);
  EXPECT_EQ(pool.submit(10ms, {.deadline = pool.now + 1s}).cause, Cause::too_late);
  pool.run_for(20s);
  EXPECT_TRUE(pool.submit(10ms, {.deadline = pool.now + 1s}).accepted);
}

TEST(Dispatcher, ItGrowsOnlyWhileCoresAreFreeAndShrinksAfterTheKeepAlive) {
  for (const auto& [cpu_each, threads] : {std::pair(1.0, 2), {0.05, 8}}) {
    Simulation pool({.core_threads = 1, .max_threads = 8});
    pool.cpu_each = cpu_each;
    for (int count = 0; count < 100; ++count) pool.submit(50ms);
    pool.run_for(600ms);
    EXPECT_EQ(pool.load().threads, threads);
    pool.run_for(4s);
    EXPECT_EQ(pool.load().threads, threads);
    pool.run_for(4s);
    EXPECT_EQ(pool.load().threads, 1);
  }
}

}  // namespace
}  // namespace watchword::sched
