#include "camera/onvif/arrival.hpp"

#include <gtest/gtest.h>

#include <functional>

namespace watchword::onvif {
namespace {

/// When the camera counts as at rest, if `report` says what it tells at each second.
double seconds_to_arrive(bool braking, const std::function<Status(double)>& report) {
  const MonoTime start;
  Arrival arrival(start, braking);
  for (int poll = 0;; ++poll) {
    const double seconds = poll / 4.0;
    arrival.take(report(seconds), start + from_seconds(seconds));
    if (arrival.has_arrived(start + from_seconds(seconds))) return seconds;
  }
}

TEST(Arrival, FollowsAPositionThatChangesThoughTheCameraSaysIdle) {
  EXPECT_EQ(seconds_to_arrive(false, [](double time) { return Status{{std::min(time, 9.0)}, false}; }), 9.75);
}

TEST(Arrival, FollowsTheWordMovingWhenThereIsNoPosition) {
  EXPECT_EQ(seconds_to_arrive(false, [](double time) { return Status{{}, time <= 9}; }), 9.75);
}

TEST(Arrival, OutlastsAPositionThatIsUpdatedOnceASecond) {
  const auto report = [](double time) { return Status{{std::floor(std::min(time, 9.0))}, time <= 9}; };
  EXPECT_EQ(seconds_to_arrive(false, report), 9.75);
}

TEST(Arrival, DisbelievesMovingOnceALivePositionStandsStill) {
  EXPECT_EQ(seconds_to_arrive(false, [](double time) { return Status{{std::min(time, 1.0)}, true}; }), 3.75);
}

TEST(Arrival, GoesByTheClockForACameraThatTellsNothing) {
  EXPECT_EQ(seconds_to_arrive(false, [](double) { return Status(); }), 4);
  EXPECT_EQ(seconds_to_arrive(true, [](double) { return Status(); }), 0.75);
}

TEST(Arrival, EndsEvenIfTheCameraNeverRests) {
  EXPECT_EQ(seconds_to_arrive(false, [](double time) { return Status{{time}, true}; }), 20);
  EXPECT_EQ(seconds_to_arrive(true, [](double time) { return Status{{time}, true}; }), 4);
}

}  // namespace
}  // namespace watchword::onvif
