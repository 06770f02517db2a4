#include "base/time.hpp"

#include <gtest/gtest.h>

namespace watchword {
namespace {

using namespace std::chrono_literals;

constexpr UtcTime example_time = std::chrono::sys_days(2026y / 1 / 2) + 3h + 4min + 5s + 678ms;

TEST(Time, IsWrittenWithMilliseconds) {
  EXPECT_EQ(format_rfc3339(example_time), "2026-01-02T03:04:05.678Z");
  EXPECT_EQ(format_rfc3339(UtcTime()), "1970-01-01T00:00:00.000Z");
}

TEST(Time, IsReadInEverySpellingOfRfc3339) {
  for (const char* text : {"2026-01-02T03:04:05.678Z", "2026-01-02t03:04:05.678z", "2026-01-02T03:04:05.678999999Z",
                           "2026-01-02T08:34:05.678+05:30", "2026-01-01T22:04:05.678-05:00",
                           "2026-01-02T02:34:05.678-00:30", "2026-01-02 03:04:05.678Z"}) {
    EXPECT_EQ(parse_rfc3339(text), example_time) << text;
  }
  EXPECT_EQ(parse_rfc3339("2026-01-02T03:04:05Z"), example_time - 678ms);
  EXPECT_EQ(parse_rfc3339("2026-01-02T03:04:05.6Z"), example_time - 78ms);
}

TEST(Time, EveryMillisecondSurvivesWritingAndReading) {
  for (UtcTime time = example_time; time < example_time + 1s; time += 1ms) {
    ASSERT_EQ(parse_rfc3339(format_rfc3339(time)), time);
  }
}

TEST(Time, AmbiguousOrImpossibleTimesAreRefused) {
  for (const char* text : {"", "Z", "yesterday", "2026-01-02", "2026-01-02T03:04:05", "2026-02-30T03:04:05Z",
                           "2026-01-02T25:04:05Z", "2026-01-02T03:04:05Z and more", "26-01-02T03:04:05Z"}) {
    EXPECT_EQ(parse_rfc3339(text), std::nullopt) << text;
  }
}

TEST(Time, SecondsRoundToTheNearestMicrosecond) {
  EXPECT_EQ(from_seconds(0.3), 300ms);
  EXPECT_EQ(to_seconds(MediaTime(1500ms)), 1.5);
}

}  // namespace
}  // namespace watchword
