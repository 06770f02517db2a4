#include "vision/describe/draw.hpp"

#include <gtest/gtest.h>

namespace watchword::vision {
namespace {

TEST(Overlay, DrawsOutlinesAndLeavesTheirInsidesAlone) {
  media::Image image{{200, 200}, std::vector<std::uint8_t>(200 * 200 * 3)};
  const config::Vision settings{.zones = {{"porch", {{0.6F, 0.2F}, {0.9F, 0.2F}, {0.9F, 0.9F}, {0.6F, 0.9F}}}},
                                .lines = {{"door", {0.5F, 0}, {0.5F, 1}}}};
  draw_overlay(image, settings, std::array{events::TrackView{7, "person", 0.9F, {0.1F, 0.3F, 0.2F, 0.4F}, true}});
  const auto painted = [&](int x) { return image.rgb[3 * (100 * 200 + x) + 1] != 0; };
  EXPECT_TRUE(painted(20) && painted(100) && painted(120));
  EXPECT_FALSE(painted(40) || painted(150));
}

}  // namespace
}  // namespace watchword::vision
