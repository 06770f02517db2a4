// The parts that learn or steer.

#include <gtest/gtest.h>

#include "sched/controller.hpp"
#include "sched/cost_model.hpp"
#include "sched/ladder.hpp"
#include "sched/shares.hpp"

namespace watchword::sched {
namespace {

using namespace std::chrono_literals;

/// Shows the same thing to a controller or a ladder ten times a second, and gives its last answer.
template <class Observer, class Sight>
int show(Observer& observer, const Sight& sight, Clock::time_point& now, Clock::duration time) {
  int answer = 0;
  for (const auto end = now + time; now < end;) answer = observer.observe(sight, now += 100ms);
  return answer;
}

TEST(Controller, GrowsForAHalfFullQueueOnlyWhileCoresAreFree) {
  Controller controller(2, 16);
  Clock::time_point now;
  using Sample = Controller::Sample;
  EXPECT_EQ(show(controller, Sample{.fullness = 0.4, .threads = 2, .busy = 2, .cpu = 0.2}, now, 5s), 2);
  EXPECT_EQ(show(controller, Sample{.fullness = 0.6, .threads = 2, .busy = 2, .cpu = 0.8}, now, 5s), 2);
  EXPECT_EQ(show(controller, Sample{.fullness = 0.6, .threads = 2, .busy = 2, .cpu = 0.2, .load = 3}, now, 5s), 2);
  EXPECT_EQ(show(controller, Sample{.fullness = 0.6, .threads = 2, .busy = 2, .cpu = 0.2}, now, 500ms), 3);
}

TEST(Controller, GrowsAtOnceInAnEmergencyAndShrinksAfterThirtySlackSeconds) {
  Controller controller(2, 16);
  Clock::time_point now;
  using Sample = Controller::Sample;
  EXPECT_EQ(show(controller, Sample{.fullness = 0.95, .threads = 2, .busy = 2, .cpu = 0.2}, now, 100ms), 4);
  EXPECT_EQ(show(controller, Sample{.threads = 4, .busy = 4, .stalled = 2s}, now, 200ms), 8);
  EXPECT_EQ(show(controller, Sample{.threads = 8, .busy = 5}, now, 60s), 8);
  EXPECT_EQ(show(controller, Sample{.threads = 8}, now, 29s), 8);
  EXPECT_LT(show(controller, Sample{.threads = 8}, now, 2s), 8);
  EXPECT_EQ(show(controller, Sample{.threads = 2}, now, 200s), 2);
}

TEST(Controller, SettlesUnderAnySteadyDemand) {
  for (int demand = 1; demand < 30; ++demand) {
    Controller controller(2, 32);
    int threads = 2;
    int late_changes = 0;
    double fullness = 0;
    for (auto time = 0ms; time < 600s; time += 100ms) {
      fullness = std::clamp(fullness + 0.01 * (demand - threads), 0.0, 1.0);
      const double busy = fullness > 0 ? threads : demand;
      const int next = controller.observe({.fullness = fullness, .threads = threads, .busy = busy, .cpu = busy / 60},
                                          Clock::time_point(time));
      if (std::exchange(threads, next) != next && time > 100s) ++late_changes;
    }
    EXPECT_GE(threads, demand);
    EXPECT_EQ(late_changes, 0) << demand;
  }
}

TEST(CostModel, LearnsAFixedPartAndAPartForEachUnitAndShrugsOffAStall) {
  CostModel model;
  for (int count = 0; count < 200; ++count) model.learn(1 + count % 30, 100ms + 10ms * (1 + count % 30));
  EXPECT_NEAR(model.time({1, 3}).count(), 0.13, 0.015);
  EXPECT_NEAR(model.time({1, 30}).count(), 0.4, 0.015);
  model.learn(15, 1h);
  EXPECT_LT(model.time({1, 15}), 300ms);
}

TEST(Ladder, ClimbsQuicklyComesDownSlowlyAndLearnsFromARelapse) {
  using enum Ladder::Pressure;
  Ladder ladder(3);
  Clock::time_point now;
  EXPECT_EQ(show(ladder, high, now, 1s), 0);
  EXPECT_EQ(show(ladder, high, now, 4s), 2);
  EXPECT_EQ(show(ladder, high, now, 60s), 3);
  EXPECT_EQ(show(ladder, middling, now, 60s), 3);
  EXPECT_EQ(show(ladder, calm, now, 11s), 2);
  EXPECT_EQ(show(ladder, high, now, 3s), 3);
  EXPECT_EQ(show(ladder, calm, now, 19s), 3);
  EXPECT_EQ(show(ladder, calm, now, 60s), 0);
}

/// Party 1 gets `unheld` of two cores unless one of them yields. Gives the fraction that it got in all.
double share_of_second(double unheld, Seconds wanted) {
  Shares shares({0.5, 0.25});
  std::array<Shares::Yield, 2> yields{};
  double sum = 0;
  for (int tick = 0; tick < 1000; ++tick) {
    double part = yields[0] == Shares::Yield::nothing ? unheld : 1;
    if (yields[1] != Shares::Yield::nothing) part = 0;
    const Seconds got = std::min<Seconds>(part * 100ms, wanted);
    yields = shares.observe({{{100ms - got, 100ms}, {got, wanted}}}, 50ms);
    sum += got / 100ms;
  }
  return sum / 1000;
}

TEST(Shares, EachGetsItsShareWhateverTheKernelPrefersAndNoneWaitsForOneThatIsContent) {
  EXPECT_NEAR(share_of_second(0.02, 100ms), 0.25, 0.01);
  EXPECT_NEAR(share_of_second(0.95, 100ms), 0.5, 0.01);
  EXPECT_NEAR(share_of_second(0.4, 100ms), 0.4, 0.001);
  EXPECT_NEAR(share_of_second(0.05, 5ms), 0.05, 0.001);
}

}  // namespace
}  // namespace watchword::sched
