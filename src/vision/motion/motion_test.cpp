#include "vision/motion/motion.hpp"

#include <gtest/gtest.h>

#include "vision/testing.hpp"

namespace watchword::vision {
namespace {

using staged::figure_at;
using staged::Scene;

TEST(Motion, OutlinesAThingThatComesIn) {
  MotionDetector detector({});
  detector.detect(Scene{}.film(0));
  const Motion motion = detector.detect(Scene{{figure_at(0.3)}}.film(0.1));
  ASSERT_EQ(motion.blobs.size(), 1U);
  EXPECT_GT(iou(motion.blobs[0], figure_at(0.3).box), 0.85);
  EXPECT_GT(motion.foreground->share(motion.blobs[0]), 0.9);
  EXPECT_TRUE(motion.stirring);
}

TEST(Motion, AfterACalmSpellSeesAThingInItsFirstFrameAndHeedsANewThreshold) {
  for (const int calm_frames : {3, 8, 13}) {
    MotionDetector detector({.threshold = 255});
    for (int i = 0; i < calm_frames; ++i) ASSERT_TRUE(detector.detect(Scene{}.film(i * 0.1)).blobs.empty());
    detector.configure({});
    EXPECT_EQ(detector.detect(Scene{{figure_at(0.3)}}.film(calm_frames * 0.1)).blobs.size(), 1U);

    MotionDetector usual({});
    for (int i = 0; i < calm_frames; ++i) usual.detect(Scene{}.film(i * 0.1));
    EXPECT_EQ(usual.detect(Scene{{figure_at(0.3)}}.film(calm_frames * 0.1)).blobs.size(), 1U);
  }
}

TEST(Motion, IgnoresHeavyNoiseButNotAThingInIt) {
  MotionDetector detector({});
  for (int i = 0; i < 20; ++i) {
    const Motion motion = detector.detect(Scene{.noise = 20}.film(i * 0.2));
    EXPECT_TRUE(motion.blobs.empty() && !motion.scene_changed) << "frame " << i;
  }
  EXPECT_EQ(detector.detect(Scene{.things = {figure_at(0.3)}, .noise = 20}.film(4)).blobs.size(), 1U);
}

TEST(Motion, IgnoresAnExposureSwingAtAnyFrameRate) {
  for (const int fps : {5, 30}) {
    MotionDetector detector({});
    for (int i = 0; i <= fps; ++i) {
      const Motion motion = detector.detect(Scene{.gain = 1 - 0.45F * i / fps}.film(1.0 * i / fps));
      EXPECT_TRUE(motion.blobs.empty() && !motion.scene_changed) << fps << " fps, frame " << i;
    }
  }
}

TEST(Motion, ALightSwitchIsOneSceneChangeAndNoBlob) {
  MotionDetector detector({});
  int changes = 0;
  for (int i = 0; i < 30; ++i) {
    const Motion motion = detector.detect(Scene{.gain = i < 5 ? 1 : (i == 5 ? 0.6F : 0.3F)}.film(i * 0.2));
    changes += motion.scene_changed;
    EXPECT_TRUE(motion.blobs.empty());
  }
  EXPECT_EQ(changes, 1);
}

TEST(Motion, AThingThatFillsMostOfThePictureIsNoChangeOfExposure) {
  MotionDetector detector({});
  Motion motion;
  for (int i = 0; i <= 14; ++i) {
    motion = detector.detect(Scene{{{{-0.7F + 0.05F * i, 0, 0.7F, 1}}}}.film(i * 0.1));
    EXPECT_FALSE(motion.scene_changed);
  }
  ASSERT_EQ(motion.blobs.size(), 1U);
  EXPECT_GT(iou(motion.blobs[0], {0, 0, 0.7F, 1}), 0.9);
}

TEST(Motion, AMaskHidesWhatIsInIt) {
  MotionDetector detector({});
  detector.detect(Scene{}.film(0));
  detector.configure({.masks = {{{0, 0}, {0.5F, 0}, {0.5F, 1}, {0, 1}}}});
  const Motion motion = detector.detect(Scene{{figure_at(0.2), figure_at(0.7)}}.film(0.1));
  ASSERT_EQ(motion.blobs.size(), 1U);
  EXPECT_GT(motion.blobs[0].left, 0.6);
}

TEST(Motion, TheGhostOfAThingThatLeftFadesWithinASecond) {
  MotionDetector detector({});
  detector.detect(Scene{{figure_at(0.3)}}.film(0));
  for (int i = 1; i < 10; ++i) detector.detect(Scene{}.film(i * 0.1));
  EXPECT_TRUE(detector.detect(Scene{}.film(1)).blobs.empty());
}

TEST(Motion, AThingThatStaysStopsStirringAndLaterJoinsTheBackground) {
  MotionDetector detector({});
  detector.detect(Scene{}.film(0));
  for (int i = 1; i <= 24; ++i) {
    const Motion motion = detector.detect(Scene{{figure_at(0.3)}}.film(i * 0.5));
    if (i == 10) {
      EXPECT_EQ(motion.blobs.size(), 1U);
      EXPECT_FALSE(motion.stirring);
    }
  }
  EXPECT_TRUE(detector.detect(Scene{{figure_at(0.3)}}.film(12.5)).blobs.empty());
}

TEST(Motion, AChangeOfSizeKeepsTheBackground) {
  MotionDetector detector({});
  detector.detect(Scene{}.film(0));
  const Motion motion = detector.detect(Scene{.things = {figure_at(0.3)}, .size = {641, 481}}.film(0.1));
  EXPECT_FALSE(motion.scene_changed);
  ASSERT_EQ(motion.blobs.size(), 1U);
  EXPECT_GT(iou(motion.blobs[0], figure_at(0.3).box), 0.85);
}

}  // namespace
}  // namespace watchword::vision
