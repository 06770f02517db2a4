#include "archive/storage/retention.hpp"

#include <gmock/gmock.h>

#include <fstream>
#include <random>

#include "archive/format/packer.hpp"
#include "archive/storage/audit.hpp"
#include "base/testing.hpp"
#include "media/testing.hpp"

namespace watchword::archive {
namespace {

using namespace std::chrono_literals;
using store::Recording;

/// Files of several sizes from three cameras, some of them starred. The parameter is the seed.
struct RandomFootage : ::testing::TestWithParam<int> {
  static constexpr int hours = 12;
  static constexpr std::array cameras{"gate", "yard", "門"};

  std::mt19937 random{static_cast<unsigned>(GetParam())};
  testing::TemporaryFolder folder;
  Layout layout{folder.path()};
  std::unique_ptr<store::Database> database = store::Database::open(folder.path()).value();
  Catalog catalog{layout, *database};
  PruneLog pruned;
  std::vector<Recording> before;  ///< Oldest first.
  std::set<Recording> starred;

  static UtcTime hour(int number) { return UtcTime(std::chrono::days(20'000) + std::chrono::hours(number)); }
  int below(int limit) { return static_cast<int>(random() % limit); }

  void SetUp() override {
    const auto packets = testing::camera_packets(folder.path() / "source.mp4", 12);
    for (const char* camera : cameras) {
      for (int number = 0; number < hours; ++number) {
        if (below(3) == 0) continue;
        const auto end = packets.begin() + 1 + below(11);
        const Piece piece = Packer(camera).pack({{packets.begin(), end}, {}, end->time}, hour(number), {}).value();
        create_directories(layout.root() / camera);
        std::ofstream(layout.unfiled(piece.recording), std::ios::binary) << piece.bytes;
      }
    }
    ASSERT_TRUE(catalog.recover() && catalog.settle());
    before = catalog.find({}).value();
    for (int count = below(6); count > 0; --count) add_star();
  }

  /// It begins or ends at a file's edge, or a moment beside it.
  void add_star() {
    const Recording near = before[below(static_cast<int>(before.size()))];
    const UtcTime edge = (below(2) == 0 ? near.start : near.end) + 1ms * (below(3) - 1);
    const auto length = 1ms + 1h * below(3);
    const TimeRange range = below(2) == 0 ? TimeRange{edge, edge + length} : TimeRange{edge - length, edge};
    ASSERT_TRUE(database->add_star({.camera = near.camera, .range = range}));
    for (const Recording& each : before) {
      if (each.camera == near.camera && each.start < range.to && each.end > range.from) starred.insert(each);
    }
  }

  /// Of one camera, or of all.
  static std::uint64_t bytes_of(const std::vector<Recording>& files, const std::string& camera = "") {
    std::uint64_t bytes = 0;
    for (const Recording& each : files) bytes += camera.empty() || each.camera == camera ? each.bytes : 0;
    return bytes;
  }

  /// The rule, with no database: the oldest file without a star goes, for as long as they are past the limit.
  void trim(std::vector<Recording>& files, const std::string& camera, std::uint64_t limit) const {
    for (const Recording& each : before) {
      if (starred.contains(each) || (!camera.empty() && each.camera != camera)) continue;
      if (bytes_of(files, camera) > limit) std::erase(files, each);
    }
  }

  /// Stars that fill a limit stretch it.
  std::uint64_t stretched(const std::string& camera, std::uint64_t limit) const {
    return std::max(limit, bytes_of({starred.begin(), starred.end()}, camera) + limit / 4);
  }

  void expect_foreseen(const Limits& limits, UtcTime now, const std::vector<Recording>& expected) {
    const auto due = Retention(catalog, pruned).survey(limits, now).value();
    for (const char* camera : cameras) {
      EXPECT_EQ(due.contains(camera) ? due.at(camera).bytes : 0, bytes_of(before, camera) - bytes_of(expected, camera));
    }
  }

  void expect_left(const std::vector<Recording>& expected) {
    ASSERT_TRUE(catalog.settle());
    const auto rows = database->find_recordings({}).value();
    EXPECT_EQ(rows, expected);
    EXPECT_TRUE(std::ranges::includes(rows, starred));
    const Audit found = audit(layout, database.get(), Depth::index).value();
    EXPECT_TRUE(found.findings.empty());
    EXPECT_EQ(found.bytes, bytes_of(rows));
    auto totals = catalog.bytes().value();
    for (const char* camera : cameras) EXPECT_EQ(totals[camera], bytes_of(rows, camera)) << camera;
  }
};

TEST_P(RandomFootage, SizeTakesTheOldestWithoutAStarUntilEachLimitHolds) {
  auto expected = before;
  SettingsByCamera own;
  for (const char* camera : cameras) {
    if (below(2) == 0) continue;
    const std::uint64_t limit = bytes_of(before, camera) * below(12) / 10;
    own[camera].limits.max_bytes = limit;
    trim(expected, camera, stretched(camera, limit));
  }
  const std::uint64_t overall = bytes_of(before) * below(12) / 10;
  trim(expected, "", stretched("", overall));

  const Limits limits{{.footage = {.max_bytes = overall}}, own};
  expect_foreseen(limits, hour(hours), expected);
  Retention retention(catalog, pruned);
  // The second time, the rows of what has gone are still there.
  ASSERT_TRUE(retention.prune_by_size(limits) && retention.prune_by_size(limits));
  expect_left(expected);

  const std::uint64_t held = bytes_of(expected);
  const std::uint64_t wanted = held * below(11) / 10;
  trim(expected, "", held - wanted);
  EXPECT_EQ(bytes_in(retention.free(wanted)), held - bytes_of(expected));
  expect_left(expected);
}

TEST_P(RandomFootage, AgeTakesAllThatHasEndedTooLongAgoAndNoMore) {
  const auto any_age = [&] { return Duration(1h * below(hours + 2) - 100ms * below(12) + 2s); };
  const config::FootageLimits overall{.max_age = any_age(), .event_footage_age = any_age()};
  const SettingsByCamera own{{"yard", {.limits = {.max_age = any_age()}}}};
  const UtcTime now = hour(hours) + 2s;
  std::vector<store::Entry> events;
  std::vector<Recording> expected;
  for (const Recording& each : before) {
    Duration age = each.camera == "yard" ? *own.at("yard").limits.max_age : *overall.max_age;
    const bool eventful = below(3) == 0;
    events.emplace_back(events::Event{.camera = each.camera,
                                      .type = eventful ? events::Type::zone_enter : events::Type::motion_start,
                                      .time = each.start});
    if (eventful) age = std::max(age, *overall.event_footage_age);
    if (starred.contains(each) || each.end > now - age) expected.push_back(each);
  }
  ASSERT_TRUE(database->add_events(events));
  const Limits limits{{.footage = overall}, own};
  expect_foreseen(limits, now, expected);
  ASSERT_TRUE(Retention(catalog, pruned).prune_by_age(limits, now));
  expect_left(expected);
}

INSTANTIATE_TEST_SUITE_P(Seeds, RandomFootage, ::testing::Range(0, 12));

}  // namespace
}  // namespace watchword::archive
