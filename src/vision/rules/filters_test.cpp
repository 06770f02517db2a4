#include "vision/rules/filters.hpp"

#include <gtest/gtest.h>

namespace watchword::vision {
namespace {

TEST(Filters, SizeAndScoreAreJudgedForTheirOwnLabelAlone) {
  const config::Vision settings{.objects = {{"person", 0.01F, 0.25F, 0.6F, 0.9F}}};
  const auto passes = [&](const char* label, float side, float score) {
    return passes_filters(settings, label, {0.1F, 0.1F, side, side}, score);
  };
  EXPECT_TRUE(passes("person", 0.11F, 0.6F) && passes("person", 0.5F, 0.9F));
  EXPECT_FALSE(passes("person", 0.09F, 0.7F) || passes("person", 0.51F, 0.7F));
  EXPECT_FALSE(passes("person", 0.2F, 0.59F) || passes("person", 0.2F, 0.91F));
  EXPECT_TRUE(passes("car", 0.01F, 0.1F));
}

TEST(Filters, AFilterWithNoLimitsDropsNothing) {
  const config::Vision settings{.objects = {{"person"}}};
  EXPECT_TRUE(passes_filters(settings, "person", whole_picture.grown(0.1F), 1));
}

TEST(Filters, AMaskGoesByTheFootAndHoldsWhatTheBorderCutsOff) {
  const config::Vision settings{.objects = {{.label = "car", .masks = {{{0, 0.5F}, {0.5F, 0.5F}, {0.5F, 1}, {0, 1}}}}}};
  EXPECT_FALSE(passes_filters(settings, "car", {0.1F, 0.1F, 0.2F, 0.41F}, 0.9F));
  EXPECT_FALSE(passes_filters(settings, "car", {0.1F, 0.5F, 0.2F, 0.5F}, 0.9F));
  EXPECT_TRUE(passes_filters(settings, "car", {0.4F, 0.6F, 0.3F, 0.2F}, 0.9F));
  EXPECT_TRUE(passes_filters(settings, "person", {0.1F, 0.6F, 0.2F, 0.2F}, 0.9F));
}

TEST(Filters, ADismissalNeedsItsLabelAndAboutItsBox) {
  const Box post{0.4F, 0.3F, 0.05F, 0.2F};
  const config::Vision settings{.dismissed = {{"person", post}}};
  EXPECT_TRUE(is_dismissed(settings, "person", {0.404F, 0.29F, 0.05F, 0.2F}));
  EXPECT_FALSE(is_dismissed(settings, "dog", post));
  EXPECT_FALSE(is_dismissed(settings, "person", {0.425F, 0.3F, 0.05F, 0.2F})) << "beside it";
  EXPECT_FALSE(is_dismissed(settings, "person", post.grown(0.03F))) << "in front of it";
}

}  // namespace
}  // namespace watchword::vision
