#include "vision/detect/sheet.hpp"

#include <gtest/gtest.h>

#include <random>

namespace watchword::vision {
namespace {

TEST(Sheets, LikeCropsShareOneAndATallOneOrATileStandsAlone) {
  EXPECT_EQ(pack_sheets(std::vector<media::Size>{{64, 96}, {96, 128}, {64, 128}}).size(), 1U);
  EXPECT_EQ(pack_sheets(std::vector<media::Size>{{64, 96}, {96, 320}}).size(), 2U);
  EXPECT_EQ(pack_sheets(std::vector<media::Size>(5, {416, 312})).size(), 5U);
}

TEST(Sheets, EachViewThatIsNotEmptyHasOnePlaceOfItsOwn) {
  std::mt19937 chance(1);
  for (int round = 0; round < 200; ++round) {
    std::vector<media::Size> views(chance() % 20);
    for (media::Size& view : views) view = {static_cast<int>(chance() % 8 * 30), static_cast<int>(chance() % 8 * 30)};
    std::vector<int> places(views.size());
    for (const Sheet& sheet : pack_sheets(views)) {
      int right = 0;
      for (const auto& [view, left] : sheet.places) {
        ++places.at(view);
        ASSERT_GE(left, right);
        ASSERT_LE(views[view].height, sheet.size.height);
        right = left + views[view].width;
      }
      ASSERT_LE(right, sheet.size.width);
    }
    for (std::size_t view = 0; view < views.size(); ++view)
      ASSERT_EQ(places[view], views[view].width * views[view].height > 0 ? 1 : 0);
  }
}

}  // namespace
}  // namespace watchword::vision
