#include "vision/track/trajectory.hpp"

#include <gtest/gtest.h>

#include "vision/testing.hpp"

namespace watchword::vision {
namespace {

using staged::at_second;
using staged::figure_at;

TEST(Trajectory, CoastsAtTheVelocityItLearned) {
  Trajectory path(at_second(0), figure_at(0.1).box, Trajectory::Source::detection);
  for (int i = 1; i <= 20; ++i) {
    path.advance(at_second(i * 0.1), std::nullopt);
    if (i <= 10) path.fit_detection(at_second(i * 0.1), figure_at(0.1 + 0.02 * i).box, 0.05F);
  }
  EXPECT_NEAR(path.now().box().left, 0.5, 0.01);
}

TEST(Trajectory, ALateDetectionEndsWhereAPromptOneWould) {
  Trajectory prompt(at_second(0), figure_at(0.1).box, Trajectory::Source::detection);
  Trajectory late = prompt;
  const auto detect = [](Trajectory& path, int frame) {
    path.fit_detection(at_second(frame * 0.1), figure_at(0.13 + 0.01 * frame).box, 0.05F);
  };
  for (int i = 1; i <= 20; ++i) {
    const auto shift = i % 4 == 0 ? std::nullopt : std::optional(Point{0.01F, 0});
    prompt.advance(at_second(i * 0.1), shift);
    late.advance(at_second(i * 0.1), shift);
    if (i == 3 || i == 10) detect(prompt, i);
  }
  detect(late, 10);
  detect(late, 3);
  EXPECT_EQ(late.now().box(), prompt.now().box());
}

TEST(Trajectory, ForgetsTheDistantPast) {
  Trajectory path(at_second(0), figure_at(0.1).box, Trajectory::Source::blob);
  for (int second = 1; second <= 60; ++second) path.advance(at_second(second), Point{});
  EXPECT_EQ(path.at(at_second(30)), nullptr);
  EXPECT_NE(path.at(at_second(50)), nullptr);
}

}  // namespace
}  // namespace watchword::vision
