#include "vision/detect/detection_task.hpp"

#include <gtest/gtest.h>

#include "vision/testing.hpp"

namespace watchword::vision {
namespace {

DetectionTask task_for_two_halves() {
  return {Loop::sweep, staged::Scene{}.film(3), {{{0, 0, 120, 144}, {120, 144}}, {{72, 0, 120, 144}, {120, 144}}}};
}

TEST(RunDetection, ReportsOnceWhatTwoRegionsSaw) {
  const auto result = run_detection(staged::SceneDetector({staged::figure_at(0.46)}), task_for_two_halves());
  ASSERT_TRUE(result);
  EXPECT_EQ(result->detections.size(), 1U);
  EXPECT_EQ(result->searched.size(), 2U);
  EXPECT_EQ(result->time, staged::at_second(3));
}

TEST(RunDetection, DropsABoxCutByACropButNotOneCutByThePicture) {
  const staged::SceneDetector detector({staged::figure_at(-0.03), staged::figure_at(0.595)});
  const auto result = run_detection(detector, task_for_two_halves());
  ASSERT_TRUE(result);
  ASSERT_EQ(result->detections.size(), 2U);
  EXPECT_NEAR(result->detections[0].box.width, 0.05, 0.001);
  EXPECT_NEAR(result->detections[1].box.width, 0.08, 0.001);
}

TEST(RunDetection, PassesOnACancellation) {
  std::stop_source stop;
  stop.request_stop();
  const auto result = run_detection(staged::SceneDetector({}), task_for_two_halves(), stop.get_token());
  ASSERT_FALSE(result);
  EXPECT_EQ(result.error().fault, Fault::cancelled);
}

}  // namespace
}  // namespace watchword::vision
