#include <gmock/gmock.h>

#include "sched/pool.hpp"
#include "sched/simulation.hpp"

namespace watchword::sched {
namespace {

using namespace std::chrono_literals;
using ::testing::Contains;
using ::testing::Field;
using Reason = Decision::Reason;

void fill_queue(testing::Simulation& pool, int jobs = 800) {
  for (int job = 0; job < jobs; ++job) pool.submit(100ms);
}

TEST(Crew, BlockedWorkersGetMoreThreadsThoughOtherWorkFillsTheCores) {
  testing::Simulation pool({.core_threads = 4, .max_threads = 16});
  pool.own = 1.95;
  pool.cpu_each = 0.01;
  fill_queue(pool);
  pool.run_for(1s);
  EXPECT_EQ(pool.load().threads, 16);
  EXPECT_THAT(pool.load().decisions, Contains(Field(&Decision::reason, Reason::workers_blocked)));

  pool.run_for(15s);
  const Decision last = pool.load().decisions.back();
  EXPECT_EQ(std::tuple(last.from, last.to, last.reason), std::tuple(16, 4, Reason::idle));
}

TEST(Crew, JobsThatComputeGetNoMoreThreadsBesideExpressOnes) {
  testing::Simulation pool({.core_threads = 4, .max_threads = 6, .express_threads = 2, .cpu_bound = true});
  fill_queue(pool);
  pool.run_for(5s);
  EXPECT_EQ(pool.load().threads, 4);
  EXPECT_TRUE(pool.load().decisions.empty());
}

TEST(Crew, JobsThatWaitOnReadsGetMoreThreadsUntilOtherWorkNeedsTheCores) {
  testing::Simulation pool({.core_threads = 4, .max_threads = 6, .express_threads = 2, .cpu_bound = true});
  pool.cpu_each = 0.3;
  fill_queue(pool);
  pool.run_for(2s);
  EXPECT_EQ(pool.load().threads, 6);
  EXPECT_EQ(pool.load().busy, 4);

  pool.own = 1.5;
  pool.run_for(5s);
  EXPECT_EQ(pool.load().threads, 4);
  EXPECT_EQ(pool.load().decisions.back().reason, Reason::cores_needed);
}

TEST(Crew, ASmallerLimitRetiresThreadsWhileWorkWaitsAndLosesNoJob) {
  testing::Simulation pool({.core_threads = 8});
  fill_queue(pool, 40);
  pool.dispatcher.resize({.core_threads = 2, .max_jobs = 5});
  EXPECT_EQ(pool.submit(1ms).cause, Cause::too_many_jobs);
  pool.run_for(200ms);
  EXPECT_EQ(pool.load().threads, 2);
  pool.run_for(3s);
  EXPECT_EQ(pool.load().counts.completed, 40);
}

TEST(Pool, IsResizedWhileJobsComeAndIsListedWhileItLives) {
  {
    Pool pool({.rules = {.core_threads = 1}, .name = "resized"});
    std::vector<std::future<int>> answers;
    for (int job = 0; job < 400; ++job) {
      if (job % 20 == 0)
        pool.resize({.core_threads = 1 + job % 7, .max_threads = 1 + job % 7 + job % 3, .keep_alive = {}});
      answers.push_back(pool.submit([job] { return job; }));
    }
    for (int job = 0; job < 400; ++job) EXPECT_EQ(answers[job].get(), job);
    EXPECT_THROW(pool.resize({.core_threads = 3, .max_threads = 2}), std::invalid_argument);
    EXPECT_EQ(named_loads().at("resized").load.counts.accepted, 400);
  }
  EXPECT_FALSE(named_loads().contains("resized"));
}

}  // namespace
}  // namespace watchword::sched
