#include "store/health_table.hpp"

#include <gtest/gtest.h>

#include "base/testing.hpp"

namespace watchword::store {
namespace {

TEST(HealthTable, AFailureIsToldOfOnceAndMustStayAwayLongerAfterEachRelapse) {
  using namespace std::chrono_literals;
  const testing::TemporaryFolder folder;
  const auto database = Database::open(folder.path()).value();
  HealthTable table(*database);
  const HealthTable::Tell tell = [](ToldFailure&, bool) { return Alert(); };
  UtcTime now = utc_now();
  const auto note = [&] { return table.note({{"gate"}}, tell, now).value(); };
  const auto end_after = [&](std::chrono::seconds time, const std::vector<std::string>& unripe = {}) {
    return table.end_unseen(unripe, 30s, 1h, {}, tell, now += time).value();
  };
  EXPECT_EQ(note() + note(), 1);
  EXPECT_EQ(end_after(40s, {"gate"}), 0) << "it is there again";
  EXPECT_EQ(end_after(20s), 0);
  EXPECT_EQ(end_after(20s), 1);
  EXPECT_EQ(note(), 1);
  EXPECT_EQ(end_after(40s), 0);
  EXPECT_EQ(end_after(40s), 1);
}

}  // namespace
}  // namespace watchword::store
