#include "infer/fallback.hpp"

#include <gmock/gmock.h>

namespace watchword::infer {
namespace {

TEST(Fallback, OnlyLightOperatorsMayStayOnTheCpu) {
  EXPECT_TRUE(check_fallback({}));
  EXPECT_TRUE(check_fallback({"Concat", "Gather"}));
  for (const char* heavy : {"QLinearConv", "DynamicQuantizeMatMul", "GroupQueryAttention"})
    EXPECT_THAT(check_fallback({"Gather", heavy}).error().message, ::testing::HasSubstr(heavy));
}

}  // namespace
}  // namespace watchword::infer
