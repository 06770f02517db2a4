#include "media/timeline.hpp"

#include <gtest/gtest.h>

#include <random>

namespace watchword::media {
namespace {

using namespace std::chrono_literals;

constexpr MonoTime boot(1000s);

double lag_of(const Timeline::Times& times, MonoTime arrival) {
  return to_seconds(to_media_time(arrival) - times.shown);
}

TEST(Timeline, KeepsTheCamerasSpacingThroughNetworkJitter) {
  Timeline timeline;
  std::mt19937 random(1);
  MediaTime last = timeline.place(0s, boot).shown;
  for (int frame = 1; frame < 200; ++frame) {
    const MediaTime shown = timeline.place(frame * 100ms, boot + frame * 100ms + random() % 80 * 1ms).shown;
    EXPECT_NEAR(to_seconds(shown - std::exchange(last, shown)), 0.1, 0.001);
  }
}

TEST(Timeline, AFrameStampedHoursOffAndAClockStepChangeNothing) {
  Timeline timeline;
  for (int frame = 0; frame < 100; ++frame) {
    const Duration error = frame == 20 ? 5h : frame == 40 ? -5h : frame >= 60 ? -13h : 0h;
    const MonoTime arrival = boot + frame * 100ms;
    EXPECT_NEAR(lag_of(timeline.place(frame * 100ms + error, arrival), arrival), 0, 0.001) << frame;
  }
}

TEST(Timeline, StaysNearTheHostWhenTheCamerasClockDrifts) {
  for (const Duration camera_step : {99ms, 101ms}) {
    Timeline timeline;
    for (int frame = 0; frame < 36'000; ++frame) {
      const MonoTime arrival = boot + frame * 100ms;
      ASSERT_NEAR(lag_of(timeline.place(frame * camera_step, arrival), arrival), 0, 0.11);
    }
  }
}

TEST(Timeline, FramesThatWaitedOutAPauseKeepTheirOwnTimes) {
  for (const Duration each : {1ms, 60ms}) {
    for (const int dropped : {0, 120}) {
      Timeline timeline;
      MonoTime arrival = boot;
      for (int frame = 0; frame < 900; ++frame) {
        if (frame >= 80 && frame < 80 + dropped) continue;
        const MonoTime taken = boot + frame * 100ms;
        arrival = frame < 50 ? taken : std::max({taken, boot + 25s, arrival + each});
        ASSERT_NEAR(lag_of(timeline.place(frame * 100ms, arrival), taken), 0, 0.005) << frame;
      }
    }
  }
}

TEST(Timeline, ACameraWhoseClockStoodStillIsSoonBackOnTime) {
  Timeline timeline;
  for (int frame = 0; frame < 100; ++frame) {
    const MonoTime arrival = boot + frame * 100ms + (frame < 50 ? 0s : 4s);
    const double lag = lag_of(timeline.place(frame * 100ms, arrival), arrival);
    EXPECT_NEAR(lag, frame >= 50 && frame < 60 ? 4 : 0, 0.005) << frame;
  }
}

TEST(Timeline, ReorderedFramesKeepTheirTimesOnceTheDepthIsLearnt) {
  Timeline timeline;
  timeline.place(0s, boot);
  for (int sent = 1; sent < 80; ++sent) {
    const int frame = (sent - 1) / 4 * 4 + std::array{4, 2, 1, 3}.at((sent - 1) % 4);
    const Timeline::Times times = timeline.place(frame * 40ms, boot + sent * 40ms);
    if (sent > 8) {
      EXPECT_NEAR(lag_of(times, boot + frame * 40ms), 0, 0.04) << sent;
    }
  }
}

TEST(Timeline, ReorderedFramesKeepTheirTimesFromTheStartWhenTheDepthIsKnown) {
  Timeline timeline;
  timeline.expect_reordering(2);
  int sent = 0;
  for (const int frame : {0, 4, 2, 1, 3}) {
    EXPECT_NEAR(lag_of(timeline.place(frame * 40ms, boot + sent++ * 40ms), boot + frame * 40ms), 0, 0.005) << frame;
  }
}

TEST(Timeline, DecodeTimesAreValidWhateverTheTimestamps) {
  std::mt19937 random(2);
  Timeline timeline;
  MonoTime arrival = boot;
  Duration timestamp{};
  MediaTime last;
  for (int frame = 0; frame < 20'000; ++frame) {
    arrival += random() % 100 * 1ms;
    const int spread = random() % 50 == 0 ? 10'000'000 : 400;
    timestamp += (static_cast<int>(random() % spread) - spread / 3) * 1ms;
    const auto times = timeline.place(random() % 20 == 0 ? std::nullopt : std::optional(timestamp), arrival);
    ASSERT_GT(times.decoded, std::exchange(last, times.decoded));
    ASSERT_LE(times.decoded, times.shown);
    ASSERT_NEAR(lag_of(times, arrival), 0, 15);
  }
}

TEST(FileClock, StartsAtZeroAndBridgesRestartsAndMissingTimestamps) {
  FileClock clock(true);
  EXPECT_EQ(clock.advance(7s), 0s);
  EXPECT_EQ(clock.advance(7100ms), 100ms);
  EXPECT_EQ(clock.advance(1s), 200ms);
  EXPECT_EQ(clock.advance(std::nullopt), 300ms);
  EXPECT_EQ(clock.advance(1200ms), 400ms);
  EXPECT_EQ(clock.advance(1h), 500ms);
}

TEST(FileClock, KeepsARealPause) {
  FileClock clock(false);
  clock.advance(0s);
  EXPECT_EQ(clock.advance(1min), 1min);
}

}  // namespace
}  // namespace watchword::media
