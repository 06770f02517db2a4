#include "vision/motion/exposure.hpp"

#include <gtest/gtest.h>

#include <vector>

namespace watchword::vision {
namespace {

TEST(Exposure, IsFoundThoughAThingHidesAThirdOfTheBackground) {
  for (const Exposure truth : {Exposure{0.6F, 0}, Exposure{1, -40}, Exposure{1.2F, 5}}) {
    std::vector<BrightnessPair> pairs;
    for (int level = 50; level < 200; ++level) {
      const auto background = static_cast<float>(level);
      pairs.push_back({background, level % 3 == 0 ? 250 : truth.gain * background + truth.offset});
    }
    const Exposure found = fit_exposure(pairs);
    EXPECT_NEAR(found.gain, truth.gain, 0.02);
    EXPECT_NEAR(found.offset, truth.offset, 2);
  }
}

}  // namespace
}  // namespace watchword::vision
