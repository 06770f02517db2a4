#include "archive/format/sample_table.hpp"

#include <gtest/gtest.h>

namespace watchword::archive {
namespace {

TEST(SampleTable, TimesThatLieYearsApartDoNotOverflow) {
  const Duration years = std::chrono::years(5);
  SampleTable table(SampleTable::Kind::video);
  const Track track{90'000, std::string(40, 'x')};
  table.add(track, {.bytes = 1, .duration = 9000}, Duration(), 0);
  EXPECT_FALSE(table.trak(years, 0).empty());
  table.add(track, {.bytes = 1, .duration = 9000}, years, 1);
  EXPECT_GT(table.end(), std::chrono::days(100));
}

}  // namespace
}  // namespace watchword::archive
