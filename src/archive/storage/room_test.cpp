#include "archive/storage/room.hpp"

#include <gtest/gtest.h>

namespace watchword::archive {
namespace {

constexpr std::uint64_t gigabyte = 1'000'000'000;

Room room_on(const DiskUse& disk, const config::Storage& settings = {},
             std::optional<std::uint64_t> last_default = {}) {
  return plan_room(disk, settings, {{"gate", config::Recording()}}, last_default);
}

TEST(Room, ByDefaultFootageTakesHalfOfWhatIsFreeAndThatStaysAsItGrows) {
  std::optional<std::uint64_t> limit;
  for (std::uint64_t footage = 0; footage <= 50 * gigabyte; footage += 10 * gigabyte) {
    limit =
        room_on({.total = 500 * gigabyte, .free = 100 * gigabyte - footage, .footage = footage}, {}, limit).max_bytes;
    EXPECT_EQ(limit, 50 * gigabyte);
  }
}

TEST(Room, TheDefaultNeverFallsBelowTheFootageThatIsThere) {
  const DiskUse upgraded{.total = 500 * gigabyte, .free = 20 * gigabyte, .footage = 400 * gigabyte};
  EXPECT_EQ(room_on(upgraded).max_bytes, 410 * gigabyte);
  const DiskUse filled_by_another{.total = 500 * gigabyte, .footage = 40 * gigabyte};
  EXPECT_EQ(room_on(filled_by_another, {}, 50 * gigabyte).max_bytes, 40 * gigabyte);
}

TEST(Room, ALimitOfTheUsersOrADiskOfItsOwnReplacesTheDefault) {
  const DiskUse disk{.total = 500 * gigabyte, .free = 500 * gigabyte};
  EXPECT_FALSE(room_on(disk, {.footage = {.max_age = std::chrono::days(30)}}).max_bytes);
  EXPECT_EQ(room_on({.total = disk.total, .free = disk.free, .has_data = false}).limit(), 499 * gigabyte);
}

TEST(Room, WhatUploadsBorrowMovesNoLimit) {
  for (const config::Storage& settings :
       {config::Storage(), config::Storage{.footage = {.max_bytes = 900 * gigabyte}}}) {
    const DiskUse idle{.total = 100 * gigabyte, .free = 3 * gigabyte, .footage = 90 * gigabyte};
    DiskUse busy = idle;
    busy.free -= busy.borrowed = 2 * gigabyte;
    const Room room = room_on(busy, settings);
    EXPECT_EQ(room.limit(), room_on(idle, settings).limit());
    EXPECT_EQ(room.lacking, 0);
    EXPECT_EQ(room.promised, 0);
  }
}

TEST(RoomDebt, AnotherProgramThatFillsTheDiskTakesFootageOnlyAsNewFootageComes) {
  const Room room = room_on({.total = 100 * gigabyte, .free = 1000, .footage = 50 * gigabyte});
  RoomDebt debt;
  EXPECT_EQ(debt.add(room, 0), 0);
  EXPECT_EQ(debt.add(room, 10), 20);
  debt.pay(100);
  EXPECT_EQ(debt.add(room, 40), 0);
  EXPECT_EQ(debt.add(room, 1), 2);
}

}  // namespace
}  // namespace watchword::archive
