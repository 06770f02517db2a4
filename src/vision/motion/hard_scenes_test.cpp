#include <gtest/gtest.h>

#include <algorithm>
#include <functional>
#include <opencv2/imgproc.hpp>

#include "media/libraries.hpp"
#include "vision/motion/motion.hpp"

namespace watchword::vision {
namespace {

/// A textured ground that tests draw on.
struct Backdrop {
  cv::Mat luma = texture(1, 60, 160);
  cv::Mat blue{72, 96, CV_8U, cv::Scalar(128)};
  cv::Mat red = blue.clone();

  static cv::Mat texture(int seed, int darkest, int brightest) {
    cv::Mat pattern(24, 32, CV_8U);
    cv::RNG(seed).fill(pattern, cv::RNG::UNIFORM, darkest, brightest);
    cv::resize(pattern, pattern, {192, 144});
    return pattern;
  }

  void shift(const cv::Rect& area, cv::Point2f by) {
    const cv::Point2f middle = cv::Point2f(area.tl() + area.br() - cv::Point(1, 1)) / 2;
    cv::getRectSubPix(luma.clone(), area.size(), middle - by, luma(area));
  }

  Motion show(MotionDetector& detector, double seconds) const {
    media::prepare_libraries();
    const auto plane = [](const cv::Mat& pixels) {
      return media::Plane{pixels.data, pixels.cols, {pixels.cols, pixels.rows}};
    };
    return detector.detect(
        {.luma = plane(luma), .blue = plane(blue), .red = plane(red), .time = MediaTime(from_seconds(seconds))});
  }
};

bool outlines(const Motion& motion, const cv::Rect2f& area, float least_overlap) {
  const Box box{area.x / 192, area.y / 144, area.width / 192, area.height / 144};
  return std::ranges::any_of(motion.blobs, [&](const Box& blob) { return iou(blob, box) > least_overlap; });
}

/// After 10 s the weather gives no motion, and a walker who comes at 20 s is outlined.
void expect_only_the_walker(int shade, const std::function<void(Backdrop&, cv::RNG&)>& weather) {
  for (const int fps : {1, 10}) {
    MotionDetector detector({});
    cv::RNG random(fps);
    for (int i = 0; i <= 21 * fps; ++i) {
      Backdrop backdrop;
      weather(backdrop, random);
      const cv::Rect walker(40 + 20 * (i - 20 * fps) / fps, 50, 16, 44);
      if (i >= 20 * fps) backdrop.luma(walker) = shade;
      const Motion motion = backdrop.show(detector, 1.0 * i / fps);
      if (i >= 20 * fps) {
        EXPECT_TRUE(motion.stirring && outlines(motion, walker, 0.5F)) << fps << " fps, frame " << i;
      } else if (i >= 10 * fps) {
        EXPECT_TRUE(motion.blobs.empty()) << fps << " fps, frame " << i;
      }
    }
  }
}

TEST(HardScenes, RainIsNoMotionButABrightWalkerInItIs) {
  expect_only_the_walker(230, [](Backdrop& backdrop, cv::RNG& random) {
    for (int x = 0; x < 180; x += 30) backdrop.luma({x + random.uniform(0, 20), random.uniform(0, 120), 2, 20}) = 250;
  });
}

TEST(HardScenes, LeavesAreNoMotionButAWalkerBeforeThemIs) {
  expect_only_the_walker(10, [](Backdrop& backdrop, cv::RNG& random) {
    backdrop.luma = Backdrop::texture(2, 60, 250);
    for (int i = 0; i < 48; ++i)
      backdrop.shift({i % 8 * 24, i / 8 * 24, 24, 24}, {random.uniform(-2.F, 2.F), random.uniform(-2.F, 2.F)});
  });
}

TEST(HardScenes, ABusyPavementIsNotLearnedAsWeather) {
  MotionDetector detector({});
  Backdrop().show(detector, 0);
  for (int i = 1; i < 200; ++i) {
    Backdrop backdrop;
    std::vector<cv::Rect> walkers;
    for (int place = 0; place < 160; place += 40) walkers.emplace_back((place + 5 * i) % 160, 50, 14, 40);
    for (const cv::Rect& walker : walkers) backdrop.luma(walker) = 20;
    const Motion motion = backdrop.show(detector, i * 0.2);
    for (const cv::Rect& walker : walkers) ASSERT_TRUE(outlines(motion, walker, 0.7F)) << "frame " << i;
  }
}

TEST(HardScenes, AFarBrightWalkerAtOneFrameASecondIsNotLearnedAsRain) {
  MotionDetector detector({});
  Backdrop().show(detector, 0);
  for (int i = 1; i < 18; ++i) {
    Backdrop backdrop;
    const cv::Rect walker(10 * i, 50, 5, 15);
    backdrop.luma(walker) = 240;
    EXPECT_TRUE(outlines(backdrop.show(detector, i), walker, 0.7F)) << "frame " << i;
  }
}

TEST(HardScenes, AShakingMastIsMeasuredAndBlobsStayWhereTheFrameShowsThem) {
  MotionDetector detector({});
  EXPECT_EQ(Backdrop().show(detector, 0).shake, Point());
  for (int i = 1; i <= 40; ++i) {
    const cv::Point2f sway(3 * std::sin(i * 1.3F), 2 * std::sin(i * 2.1F));
    const cv::Rect thing(80, 50, 16, 44);
    Backdrop backdrop;
    backdrop.shift({0, 0, 192, 144}, sway);
    if (i == 40) backdrop.luma(thing) = 10;
    const Motion motion = backdrop.show(detector, i * 0.1);
    EXPECT_NEAR(motion.shake.x * 192, sway.x, 0.6) << "frame " << i;
    EXPECT_NEAR(motion.shake.y * 144, sway.y, 0.6) << "frame " << i;
    EXPECT_EQ(motion.blobs.size(), i == 40 ? 1U : 0U) << "frame " << i;
    EXPECT_EQ(outlines(motion, thing, 0.8F), i == 40);
  }
}

TEST(HardScenes, SomeoneWhoStepsRightBeforeTheCameraIsNeitherShakeNorASceneChange) {
  MotionDetector detector({});
  Backdrop().show(detector, 0);
  for (int i = 1; i <= 20; ++i) {
    Backdrop backdrop;
    const cv::Rect body(20 + i % 5, 0, 150, 144);
    Backdrop::texture(3, 0, 50)({0, 0, 150, 144}).copyTo(backdrop.luma(body));
    const Motion motion = backdrop.show(detector, i * 0.2);
    EXPECT_FALSE(motion.scene_changed);
    EXPECT_EQ(motion.shake, Point());
    EXPECT_TRUE(outlines(motion, body, 0.8F)) << "frame " << i;
  }
}

TEST(HardScenes, ACameraTurnedElsewhereIsASceneChange) {
  MotionDetector detector({});
  Backdrop().show(detector, 0);
  const Motion motion = Backdrop{.luma = Backdrop::texture(4, 0, 255)}.show(detector, 0.2);
  EXPECT_TRUE(motion.scene_changed);
  EXPECT_TRUE(motion.blobs.empty());
}

TEST(HardScenes, ADarkFlatPictureStillShowsAWalker) {
  MotionDetector detector({});
  Backdrop backdrop{.luma = Backdrop::texture(1, 26, 36)};
  backdrop.show(detector, 0);
  const cv::Rect walker(80, 50, 16, 44);
  backdrop.luma(walker) = 21;
  const Motion motion = backdrop.show(detector, 0.2);
  EXPECT_TRUE(motion.stirring && outlines(motion, walker, 0.8F));
}

TEST(HardScenes, AThingThatDiffersOnlyInColourIsSeenButAChangeOfWhiteBalanceIsNot) {
  MotionDetector detector({});
  Backdrop backdrop;
  backdrop.show(detector, 0);
  backdrop.red = 150;
  EXPECT_TRUE(backdrop.show(detector, 0.5).blobs.empty());
  backdrop.red({40, 25, 10, 22}) = 190;
  const Motion motion = backdrop.show(detector, 1);
  EXPECT_TRUE(motion.stirring && outlines(motion, {80, 50, 20, 44}, 0.7F));
}

TEST(HardScenes, TakesPicturesOfAnySize) {
  for (const cv::Size size : {cv::Size(1, 1), {2, 2}, {3, 5}, {1, 3000}, {3000, 3}, {45, 47}, {961, 541}}) {
    MotionDetector detector({});
    cv::RNG random(1);
    const cv::Size half((size.width + 1) / 2, (size.height + 1) / 2);
    Backdrop backdrop{cv::Mat(size, CV_8U), cv::Mat(half, CV_8U), cv::Mat(half, CV_8U)};
    for (int i = 0; i < 8; ++i) {
      for (cv::Mat plane : {backdrop.luma, backdrop.blue, backdrop.red}) {
        plane = 128;
        random.fill(plane({0, 0, plane.cols / 3 + 1, plane.rows / 3 + 1}), cv::RNG::UNIFORM, 0, 256);
      }
      for (const Box& blob : backdrop.show(detector, i * 0.5).blobs) EXPECT_GT(share_inside(blob, {0, 0, 1, 1}), 0.99);
    }
  }
}

}  // namespace
}  // namespace watchword::vision
