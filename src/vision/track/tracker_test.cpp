#include "vision/track/tracker.hpp"

#include <gtest/gtest.h>

#include "vision/testing.hpp"

namespace watchword::vision {
namespace {

using staged::at_second;
using staged::figure_at;

/// The tracker with detections alone, ten times a second.
class TrackerAlone : public ::testing::Test {
 protected:
  std::vector<TrackReport> see(std::vector<Detection> detections) {
    const MediaTime time = at_second(0.1 * frame++);
    tracker.advance(time);
    tracker.accept({Loop::sweep, time, {whole_picture}, std::move(detections)});
    return tracker.report();
  }

  Detection walker(float score = 0.9F, const std::string& label = "person") const {
    return {figure_at(0.1 + 0.015 * frame).box, score, 0, label};
  }

  Tracker tracker{config::Vision{}, true};
  int frame = 0;
};

TEST_F(TrackerAlone, AWeakDetectionContinuesATrackButStartsNone) {
  EXPECT_TRUE(see({walker(0.35F)}).empty());
  for (int i = 0; i < 5; ++i) see({walker()});
  for (int i = 0; i < 30; ++i) see({walker(0.35F)});
  const auto tracks = tracker.report();
  ASSERT_EQ(tracks.size(), 1U);
  EXPECT_TRUE(tracks[0].visible && tracks[0].view.confirmed);
}

TEST_F(TrackerAlone, KeepsAnIdentityThroughAGapButNotPastTheLimit) {
  for (int i = 0; i < 10; ++i) see({walker()});
  for (int i = 0; i < 12; ++i) see({});
  EXPECT_FALSE(tracker.report().at(0).visible);
  const auto tracks = see({walker()});
  ASSERT_EQ(tracks.size(), 1U);
  EXPECT_EQ(tracks[0].view.id, 1);
  for (int i = 0; i < 22; ++i) see({});
  EXPECT_TRUE(tracker.report().empty());
}

TEST_F(TrackerAlone, TheLabelFollowsTheMajority) {
  see({walker(0.9F, "truck")});
  for (int i = 0; i < 5; ++i) see({walker(0.8F, "car")});
  const auto tracks = see({walker(0.9F, "truck")});
  ASSERT_EQ(tracks.size(), 1U);
  EXPECT_EQ(tracks[0].view.label, "car");
}

TEST_F(TrackerAlone, ABoxThatOnlyChangesSizeHasNotMoved) {
  for (int i = 0; i < 20; ++i) see({{{0.4F, 0.4F, 0.08F, i % 2 == 0 ? 0.25F : 0.18F}, 0.9F, 0, "car"}});
  EXPECT_FALSE(tracker.report().at(0).view.confirmed);
}

TEST_F(TrackerAlone, HoldsABoundedNumberOfTracks) {
  for (int round = 0; round < 2; ++round) {
    std::vector<Detection> crowd;
    for (const Point point : grid_points({0.5F * round, 0, 0.5F, 1}, 10, 10))
      crowd.push_back({{point.x, point.y, 0.01F, 0.02F}, 0.9F, 0, "person"});
    see(crowd);
  }
  EXPECT_EQ(tracker.report().size(), Tracker::max_tracks);
}

}  // namespace
}  // namespace watchword::vision
