#include "archive/storage/deletion_guard.hpp"

#include <gtest/gtest.h>

namespace watchword::archive {
namespace {

using namespace std::chrono_literals;

/// A month of footage, kept for a month. Much goes if a limit or the clock cuts off more than three days of it.
struct GuardTest : ::testing::Test {
  static Limits keeping(Duration age) { return {{.footage = {.max_age = age}}, {{"gate", config::Recording()}}}; }

  const UtcTime began{std::chrono::days(20'000)};
  const Limits month = keeping(720h);
  DeletionGuard::Moment now{began, {}};
  DeletionGuard guard{PruningNote{month, began}, now};

  void review(const Limits& wanted, std::chrono::seconds later = 1s) {
    now = {now.utc + later, now.mono + later};
    const auto survey = [&](const Limits& limits, UtcTime time) {
      const auto age = limits_of("gate", limits.cameras, limits.overall).max_age;
      return DeletionGuard::Loss{.much = age && time - *age > began - 648h ? "much" : ""};
    };
    ASSERT_TRUE(guard.review(wanted, 0, now, survey));
  }

  std::optional<Duration> age_in_force() const {
    return limits_of("gate", guard.limits().cameras, guard.limits().overall).max_age;
  }
};

TEST_F(GuardTest, ASmallChangeAppliesAtOnce) {
  review(keeping(700h));
  EXPECT_FALSE(guard.pending());
  EXPECT_EQ(age_in_force(), 700h);
}

TEST_F(GuardTest, ASlipIsHeldAndUndoingItCostsNothing) {
  Limits slip = month;
  slip.cameras["gate"].limits.max_age = 6min;
  review(slip);
  EXPECT_EQ(guard.pending().value().due, now.utc + DeletionGuard::delay);
  EXPECT_EQ(age_in_force(), 720h);
  review(month);
  EXPECT_FALSE(guard.pending());
  EXPECT_FALSE(guard.confirm(now));
}

TEST_F(GuardTest, ItGoesAheadOnceConfirmed) {
  review(keeping(6min));
  EXPECT_TRUE(guard.confirm(now));
  review(keeping(6min));
  EXPECT_FALSE(guard.pending());
  EXPECT_EQ(age_in_force(), 6min);
}

TEST_F(GuardTest, ItGoesAheadAfterTheDelayWhichAFurtherSlipBeginsAgainAndNoClockCutsShort) {
  review(keeping(48h));
  review(keeping(6min), 23h);
  now.utc += 100h;
  review(keeping(6min), 23h);
  EXPECT_EQ(age_in_force(), 720h);
  review(keeping(6min), 1h);
  EXPECT_EQ(age_in_force(), 6min);
}

TEST_F(GuardTest, ARestartDoesNotSlipPast) {
  review(keeping(6min));
  guard = {PruningNote::parse(PruningNote{guard.accepted(), guard.time(now.mono)}.text()), now};
  review(keeping(6min));
  EXPECT_TRUE(guard.pending());
  EXPECT_EQ(age_in_force(), 720h);

  guard = {std::nullopt, now};
  review(keeping(6min));
  EXPECT_TRUE(guard.pending());
  EXPECT_FALSE(age_in_force());
}

TEST_F(GuardTest, AfterAJumpOfTheClockPruningGoesByTheOldOne) {
  review(month);
  now.utc += 9000h;
  review(month);
  EXPECT_TRUE(guard.pending());
  EXPECT_EQ(guard.time(now.mono), began + 2s);
  now.utc -= 9000h;
  review(month);
  EXPECT_FALSE(guard.pending());
}

TEST(Limits, EachOneThatKeepsLessIsTighterAndIsRemembered) {
  const Limits base{{.footage = {.event_footage_age = 9h}}, {{"gate", {.limits = {.max_age = 2h}}}}};
  const std::vector<std::function<void(Limits&)>> changes{
      [](Limits& limits) { limits.overall.footage.max_bytes = 1; },
      [](Limits& limits) { limits.overall.footage.max_age = 5h; },
      [](Limits& limits) { limits.overall.footage.event_footage_age.reset(); },
      [](Limits& limits) { limits.overall.reserve_bytes = 11; },
      [](Limits& limits) { limits.overall.events.event_age = 1h; },
      [](Limits& limits) { limits.overall.events.event_count = 1; },
      [](Limits& limits) { limits.overall.events.thumbnail_age = 1h; },
      [](Limits& limits) { limits.overall.events.thumbnail_bytes = 1; },
      [](Limits& limits) { limits.overall.events.transcript_age = 1h; },
      [](Limits& limits) { limits.cameras["gate"].limits.max_age = 1h; },
      [](Limits& limits) { limits.cameras["yard"].limits.max_bytes = 1; }};
  for (const auto& change : changes) {
    Limits changed = base;
    change(changed);
    EXPECT_TRUE(is_tighter(changed, base, 10));
    EXPECT_FALSE(is_tighter(base, changed, 10));
    EXPECT_FALSE(is_tighter(loosest(base, changed, 10), base, 10));
    EXPECT_EQ(PruningNote::parse(PruningNote{changed}.text()).value().limits, changed);
  }
}

}  // namespace
}  // namespace watchword::archive
