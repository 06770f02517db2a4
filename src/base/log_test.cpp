#include "base/log.hpp"

#include <gmock/gmock.h>

namespace watchword {
namespace {

TEST(Log, HidesPasswordsAndKeepsBracesAsText) {
  ::testing::internal::CaptureStderr();
  log::warning("cannot open {}", "rtsp://admin:secret@camera/{}");
  EXPECT_THAT(::testing::internal::GetCapturedStderr(),
              ::testing::EndsWith("cannot open rtsp://admin:***@camera/{}\n"));
}

TEST(Log, LeavesOutLinesBelowItsLevel) {
  log::set_level(log::Level::error);
  ::testing::internal::CaptureStderr();
  log::warning("unwanted");
  EXPECT_EQ(::testing::internal::GetCapturedStderr(), "");
  log::set_level(log::Level::info);
}

}  // namespace
}  // namespace watchword
