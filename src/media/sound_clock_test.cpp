#include "media/sound_clock.hpp"

#include <gtest/gtest.h>

namespace watchword::media {
namespace {

using namespace std::chrono_literals;

struct SoundClockTest : ::testing::Test {
  /// Sends `length` of sound at once. Gives when its end was live, in seconds since the start.
  double burst(Duration length, Duration gap = {}) {
    Duration position{};
    for (Duration sent{}; sent < length; sent += 20ms) position = clock.add(std::exchange(gap, {}), 20ms, now);
    return std::chrono::duration<double>(clock.locate(position + 20ms) - start).count();
  }

  SoundClock clock{true};
  const MonoTime start = MonoTime() + 1h;
  MonoTime now = start;
};

TEST_F(SoundClockTest, TheFirstBurstEndsInThePresent) {
  EXPECT_DOUBLE_EQ(burst(20s), 0);
  EXPECT_FALSE(clock.is_anchored(now));
  EXPECT_TRUE(clock.is_anchored(now + 2s));
  EXPECT_EQ(clock.locate(0s), start - 20s);
}

TEST_F(SoundClockTest, SegmentsThatComeLateKeepTheirSpacing) {
  burst(20s);
  for (int segment = 1; segment <= 100; ++segment) {
    now = start + 10s * segment + 1s * (segment % 6);
    ASSERT_DOUBLE_EQ(burst(10s), 10 * segment);
  }
}

TEST_F(SoundClockTest, AGapCountsOnlyAsFarAsTimeHasPassed) {
  burst(2s);
  now += 5s;
  EXPECT_DOUBLE_EQ(burst(1s, 4s), 5);
  now += 1s;
  EXPECT_NEAR(burst(20ms, 40s), 6, 0.05);
}

TEST_F(SoundClockTest, SoundThatWasLostWithoutATraceDoesNotLeaveTheClockBehind) {
  burst(2s);
  now += 8s;
  double end = 0;
  for (; now < start + 100s; now += 100ms) end = burst(100ms);
  EXPECT_NEAR(end, 100, 0.3);
}

TEST_F(SoundClockTest, ARecordingStartsInThePresent) {
  clock = SoundClock(false);
  EXPECT_DOUBLE_EQ(burst(20s), 20);
}

}  // namespace
}  // namespace watchword::media
