#include <gmock/gmock.h>

#include "health/loss_watch.hpp"
#include "health/monitor.hpp"

namespace watchword::health {
namespace {

using ::testing::ElementsAre;
using ::testing::Field;
using ::testing::IsEmpty;

TEST(Health, AProblemKeepsItsStartWhileItsWordsChangeAndFailuresComeFirst) {
  const Problem slow{.kind = "slow", .message = "10% lost.", .severity = Problem::Severity::warning};
  Problem slower = slow;
  slower.message = "20% lost.";
  const Entries first = carry_over({}, {slow}, from_epoch_ms(1));
  const Entries second = carry_over(first, {slower, {.kind = "down"}, slower}, from_epoch_ms(2));
  ASSERT_EQ(second.size(), 2U);
  EXPECT_EQ(second[0].problem.kind, "down");
  EXPECT_EQ(second[1].problem, slower);
  EXPECT_EQ(second[1].since, from_epoch_ms(1));
  EXPECT_THAT(carry_over(second, {}, from_epoch_ms(3)), IsEmpty());
}

TEST(Health, APasswordInACauseIsHidden) {
  const Entries entries = carry_over({}, {{.message = "rtsp://admin:hunter2@camera/ is away."}}, {});
  EXPECT_FALSE(entries.at(0).problem.message.contains("hunter2"));
}

TEST(Health, TheMonitorKnowsFromItsStartAndFollowsChanges) {
  std::atomic<bool> broken = true;
  const Monitor monitor([&] { return broken ? Problems{{.kind = "down"}} : Problems(); });
  EXPECT_EQ(monitor.entries().size(), 1U);
  broken = false;
  while (!monitor.entries().empty()) std::this_thread::yield();
}

TEST(Health, ADetectorThatOnlyFailsIsAFailureUntilItStopsFailing) {
  const auto sample = [](std::uint64_t completed, std::uint64_t failed) {
    return Sample{{{{"gate", "detect.region"}, {.completed = completed, .failed = failed}}}};
  };
  EXPECT_THAT(losses_between(sample(5, 0), sample(5, 3)),
              ElementsAre(Field(&Problem::severity, Problem::Severity::failure)));
  EXPECT_THAT(losses_between(sample(5, 3), sample(9, 3)), IsEmpty());
  EXPECT_THAT(losses_between(sample(5, 3), sample(0, 0)), IsEmpty());
}

TEST(Health, ManySkippedFramesAreAProblemAndAFewAreNot) {
  const auto sample = [](std::uint64_t offered, std::uint64_t replaced) {
    return Sample{{{{"gate", "motion"}, {.offered = offered, .replaced = replaced}}}};
  };
  EXPECT_THAT(losses_between(sample(0, 0), sample(100, 4)), IsEmpty());
  EXPECT_THAT(losses_between(sample(0, 0), sample(100, 50)),
              ElementsAre(Field(&Problem::kind, "camera.frames_skipped")));
}

}  // namespace
}  // namespace watchword::health
