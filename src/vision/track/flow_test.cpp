#include "vision/track/flow.hpp"

#include <gtest/gtest.h>

#include "vision/testing.hpp"

namespace watchword::vision {
namespace {

class Flow : public ::testing::Test {
 protected:
  std::optional<Point> measure(const staged::Scene& after, std::span<const Box> occluders = {}) const {
    return measure_flow(staged::Scene{{thing}}.film(0).luma, Foreground::everywhere(), after.film(0.1).luma,
                        {thing.box, occluders, {}, 0.06F});
  }

  staged::Thing thing = staged::figure_at(0.3, 0.4);
};

TEST_F(Flow, FindsAShiftToThePixel) {
  const auto shift = measure({{staged::figure_at(0.34, 0.38)}});
  ASSERT_TRUE(shift);
  EXPECT_NEAR(shift->x, 0.04, 0.008);
  EXPECT_NEAR(shift->y, -0.02, 0.008);
}

TEST_F(Flow, GivesNothingForAThingThatIsGoneOrHidden) {
  EXPECT_FALSE(measure({}));
  EXPECT_FALSE(measure({{thing}}, std::array{whole_picture}));
}

}  // namespace
}  // namespace watchword::vision
