#include "vision/detect/planner.hpp"

#include <gtest/gtest.h>

#include <random>

namespace watchword::vision {
namespace {

constexpr DetectorTraits flexible_model{{416, 416}, true};
constexpr DetectorTraits rigid_model{{640, 640}, false};
constexpr media::Size large_frame{2304, 1296};

TEST(Planner, NeighboursShareACropAndDistantTargetsDoNot) {
  const std::array<Box, 3> targets{
      {{0.1F, 0.4F, 0.04F, 0.14F}, {0.8F, 0.4F, 0.04F, 0.14F}, {0.13F, 0.4F, 0.04F, 0.14F}}};
  EXPECT_EQ(plan_regions(targets, large_frame, {}, flexible_model).size(), 2U);
  EXPECT_TRUE(plan_regions({}, large_frame, {}, flexible_model).empty());
}

TEST(Planner, RegionsStayInTheFrameAndTheBudgetAndShowTheFirstTarget) {
  std::mt19937 random(1);
  std::uniform_real_distribution<float> unit(0, 0.99F);
  for (int round = 0; round < 200; ++round) {
    const media::Size frame{16 + static_cast<int>(random() % 3000), 16 + static_cast<int>(random() % 2000)};
    const DetectorTraits model = round % 2 == 0 ? flexible_model : rigid_model;
    std::vector<Box> targets(1 + random() % 40);
    for (Box& target : targets) {
      const float size = 0.005F + std::pow(unit(random), 4.0F);
      target = intersection({unit(random), unit(random), size, size}, whole_picture);
    }
    const auto regions = plan_regions(targets, frame, {}, model);

    int pixels = 0;
    float shown = 0;
    for (const auto& [area, size] : regions) {
      EXPECT_TRUE(area.left >= 0 && area.top >= 0 && area.width > 0 && area.height > 0);
      EXPECT_TRUE(area.left + area.width <= frame.width && area.top + area.height <= frame.height);
      pixels += size.width * size.height;
      shown = std::max(shown, share_inside(targets[0], to_box(area, frame)));
    }
    EXPECT_GT(shown, 0.95);
    EXPECT_LE(pixels, model.any_size ? 416 * 416 : 2 * 640 * 640);
  }
}

TEST(Planner, ATiledSweepCoversThePictureWithOverlap) {
  const auto regions = plan_sweep(large_frame, {.size = 320, .tiles = 2}, flexible_model);
  ASSERT_EQ(regions.size(), 5U);
  EXPECT_EQ(regions[0].area, (media::Rect{0, 0, 2304, 1296}));
  EXPECT_EQ(regions[0].size, (media::Size{320, 180}));
  EXPECT_GT(regions[1].area.width, regions[4].area.left + 200);
  EXPECT_EQ(regions[4].area.left + regions[4].area.width, 2304);
  EXPECT_EQ(regions[4].area.top + regions[4].area.height, 1296);
}

}  // namespace
}  // namespace watchword::vision
