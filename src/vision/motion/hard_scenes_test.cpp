#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <random>

#include "media/libraries.hpp"
#include "vision/motion/motion.hpp"

namespace watchword::vision {
namespace {

constexpr media::Rect whole_backdrop{0, 0, 192, 144};

struct Sheet {
  media::Size size;
  std::vector<std::uint8_t> pixels = std::vector<std::uint8_t>(size.width * size.height, 128);

  void draw(media::Rect area, const std::function<float(int, int)>& level_at) {
    for (int y = area.top; y < area.top + area.height; ++y) {
      for (int x = area.left; x < area.left + area.width; ++x) pixels[y * size.width + x] = std::lround(level_at(x, y));
    }
  }

  void fill(media::Rect area, float level) {
    draw(area, [&](int, int) { return level; });
  }

  /// Random levels six pixels apart, blended. The same seed gives the same pattern.
  void texture(media::Rect area, unsigned seed, int darkest, int brightest, Point shift = {}) {
    constexpr int side = 40;
    std::minstd_rand random(seed);
    std::vector<float> levels(side * side);
    for (float& level : levels) level = darkest + random() % (brightest - darkest);
    draw(area, [&](int x, int y) {
      const Point at = (Point(x, y) - shift) * (1 / 6.0F) + Point(2, 2);
      const float* corner = &levels[static_cast<int>(at.y) * side + static_cast<int>(at.x)];
      const auto along = [&](const float* row) { return std::lerp(row[0], row[1], at.x - std::floor(at.x)); };
      return std::lerp(along(corner), along(corner + side), at.y - std::floor(at.y));
    });
  }

  media::Plane plane() const { return {pixels.data(), size.width, size}; }
};

/// A textured ground that tests draw on.
struct Backdrop {
  Sheet luma{{192, 144}};
  Sheet blue{{96, 72}};
  Sheet red = blue;

  explicit Backdrop(Point shift = {}) { luma.texture(whole_backdrop, 1, 60, 160, shift); }

  Motion show(MotionDetector& detector, double seconds) const {
    media::prepare_libraries();
    return detector.detect(
        {.luma = luma.plane(), .blue = blue.plane(), .red = red.plane(), .time = MediaTime(from_seconds(seconds))});
  }
};

bool outlines(const Motion& motion, media::Rect area, float least_overlap) {
  const Box box{area.left / 192.0F, area.top / 144.0F, area.width / 192.0F, area.height / 144.0F};
  return std::ranges::any_of(motion.blobs, [&](const Box& blob) { return iou(blob, box) > least_overlap; });
}

/// After 10 s the weather gives no motion, and a walker who comes at 20 s is outlined.
void expect_only_the_walker(int shade, const std::function<void(Backdrop&, std::minstd_rand&)>& weather) {
  for (const int fps : {1, 10}) {
    MotionDetector detector({});
    std::minstd_rand random(fps);
    for (int i = 0; i <= 21 * fps; ++i) {
      Backdrop backdrop;
      weather(backdrop, random);
      const media::Rect walker(40 + 20 * (i - 20 * fps) / fps, 50, 16, 44);
      if (i >= 20 * fps) backdrop.luma.fill(walker, shade);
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
  expect_only_the_walker(230, [](Backdrop& backdrop, std::minstd_rand& random) {
    for (int x = 0; x < 180; x += 30) backdrop.luma.fill(media::Rect(x + random() % 20, random() % 120, 2, 20), 250);
  });
}

TEST(HardScenes, LeavesAreNoMotionButAWalkerBeforeThemIs) {
  expect_only_the_walker(10, [](Backdrop& backdrop, std::minstd_rand& random) {
    const auto sway = [&] { return random() % 400 / 100.0F - 2; };
    for (int i = 0; i < 48; ++i) backdrop.luma.texture({i % 8 * 24, i / 8 * 24, 24, 24}, 2, 60, 250, {sway(), sway()});
  });
}

TEST(HardScenes, ABusyPavementIsNotLearnedAsWeather) {
  MotionDetector detector({});
  Backdrop().show(detector, 0);
  for (int i = 1; i < 200; ++i) {
    Backdrop backdrop;
    std::vector<media::Rect> walkers;
    for (int place = 0; place < 160; place += 40) walkers.emplace_back((place + 5 * i) % 160, 50, 14, 40);
    for (const media::Rect& walker : walkers) backdrop.luma.fill(walker, 20);
    const Motion motion = backdrop.show(detector, i * 0.2);
    for (const media::Rect& walker : walkers) ASSERT_TRUE(outlines(motion, walker, 0.7F)) << "frame " << i;
  }
}

TEST(HardScenes, AFarBrightWalkerAtOneFrameASecondIsNotLearnedAsRain) {
  MotionDetector detector({});
  Backdrop().show(detector, 0);
  for (int i = 1; i < 18; ++i) {
    Backdrop backdrop;
    const media::Rect walker(10 * i, 50, 5, 15);
    backdrop.luma.fill(walker, 240);
    EXPECT_TRUE(outlines(backdrop.show(detector, i), walker, 0.7F)) << "frame " << i;
  }
}

TEST(HardScenes, AShakingMastIsMeasuredAndBlobsStayWhereTheFrameShowsThem) {
  MotionDetector detector({});
  EXPECT_EQ(Backdrop().show(detector, 0).shake, Point());
  for (int i = 1; i <= 40; ++i) {
    const Point sway(3 * std::sin(i * 1.3F), 2 * std::sin(i * 2.1F));
    const media::Rect thing(80, 50, 16, 44);
    Backdrop backdrop(sway);
    if (i == 40) backdrop.luma.fill(thing, 10);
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
    const media::Rect body(20 + i % 5, 0, 150, 144);
    backdrop.luma.texture(body, 3, 0, 50, Point(i % 5, 0));
    const Motion motion = backdrop.show(detector, i * 0.2);
    EXPECT_FALSE(motion.scene_changed);
    EXPECT_EQ(motion.shake, Point());
    EXPECT_TRUE(outlines(motion, body, 0.8F)) << "frame " << i;
  }
}

TEST(HardScenes, ACameraTurnedElsewhereIsASceneChange) {
  MotionDetector detector({});
  Backdrop().show(detector, 0);
  Backdrop elsewhere;
  elsewhere.luma.texture(whole_backdrop, 4, 0, 255);
  const Motion motion = elsewhere.show(detector, 0.2);
  EXPECT_TRUE(motion.scene_changed);
  EXPECT_TRUE(motion.blobs.empty());
}

TEST(HardScenes, ADarkFlatPictureStillShowsAWalker) {
  MotionDetector detector({});
  Backdrop backdrop;
  backdrop.luma.texture(whole_backdrop, 1, 26, 36);
  backdrop.show(detector, 0);
  const media::Rect walker(80, 50, 16, 44);
  backdrop.luma.fill(walker, 21);
  const Motion motion = backdrop.show(detector, 0.2);
  EXPECT_TRUE(motion.stirring && outlines(motion, walker, 0.8F));
}

TEST(HardScenes, AThingThatDiffersOnlyInColourIsSeenButAChangeOfWhiteBalanceIsNot) {
  MotionDetector detector({});
  Backdrop backdrop;
  backdrop.show(detector, 0);
  backdrop.red.fill({0, 0, 96, 72}, 150);
  EXPECT_TRUE(backdrop.show(detector, 0.5).blobs.empty());
  backdrop.red.fill({40, 25, 10, 22}, 190);
  const Motion motion = backdrop.show(detector, 1);
  EXPECT_TRUE(motion.stirring && outlines(motion, {80, 50, 20, 44}, 0.7F));
}

TEST(HardScenes, TakesPicturesOfAnySize) {
  for (const media::Size size : {media::Size(1, 1), {2, 2}, {3, 5}, {1, 3000}, {3000, 3}, {45, 47}, {961, 541}}) {
    MotionDetector detector({});
    std::minstd_rand random(1);
    Backdrop backdrop;
    backdrop.luma = {size};
    backdrop.blue = backdrop.red = {{(size.width + 1) / 2, (size.height + 1) / 2}};
    for (int i = 0; i < 8; ++i) {
      for (Sheet* sheet : {&backdrop.luma, &backdrop.blue, &backdrop.red})
        sheet->draw({0, 0, sheet->size.width / 3 + 1, sheet->size.height / 3 + 1},
                    [&](int, int) { return random() % 256; });
      for (const Box& blob : backdrop.show(detector, i * 0.5).blobs) EXPECT_GT(share_inside(blob, {0, 0, 1, 1}), 0.99);
    }
  }
}

}  // namespace
}  // namespace watchword::vision
