#include "archive/storage/catalog.hpp"

#include <fcntl.h>
#include <gmock/gmock.h>
#include <sys/resource.h>

#include <csignal>
#include <fstream>
#include <random>

#include "archive/archive.hpp"
#include "archive/clips/clip.hpp"
#include "archive/clips/excerpt.hpp"
#include "archive/format/packer.hpp"
#include "archive/storage/audit.hpp"
#include "archive/storage/retention.hpp"
#include "archive/storage/salvage.hpp"
#include "archive/storage/star_copies.hpp"
#include "archive/storage/volume.hpp"
#include "base/log.hpp"
#include "base/testing.hpp"
#include "media/testing.hpp"

namespace watchword::archive {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;
using store::Recording;
using ::testing::ElementsAre;

struct CatalogTest : ::testing::Test {
  testing::TemporaryFolder folder;
  Layout layout{folder.path()};
  std::unique_ptr<store::Database> database = store::Database::open(folder.path()).value();
  std::optional<Catalog> catalog{std::in_place, layout, *database};
  PruneLog pruned;
  std::vector<media::Packet> packets = testing::camera_packets(folder.path() / "source.mp4", 12);

  static UtcTime hour(int number) { return UtcTime(std::chrono::days(20'000) + std::chrono::hours(number)); }

  /// The three pieces of a file that lasts 1.2 s.
  std::vector<Piece> pieces(const std::string& camera, UtcTime start) const {
    Packer packer(camera);
    std::vector<Piece> made;
    for (int first = 0; first < 12; first += 4) {
      const Cut cut{{packets.begin() + first, packets.begin() + first + 4}, {}, packets[first].time + 400ms, first > 0};
      made.push_back(packer.pack(cut, start + 100ms * first, {}).value());
    }
    return made;
  }

  static void write(const fs::path& path, const std::string& bytes) {
    create_directories(path.parent_path());
    std::ofstream(path, std::ios::binary) << bytes;
  }

  Recording leave_unfiled(const std::string& camera, UtcTime start) const {
    const auto made = pieces(camera, start);
    write(layout.unfiled(made[0].recording), made[0].bytes + made[1].bytes + made[2].bytes);
    return made[2].recording;
  }

  /// As a new server does, after which all must agree.
  std::vector<Recording> restart() {
    catalog.emplace(layout, *database);
    EXPECT_TRUE(catalog->recover() && catalog->settle());
    EXPECT_TRUE(audit(layout, database.get(), Depth::checksums).value().findings.empty());
    return catalog->find({}).value();
  }

  std::vector<Recording> record_hours(const std::string& camera, int count) {
    for (int number = 0; number < count; ++number) leave_unfiled(camera, hour(number));
    restart();
    return catalog->find({.camera = camera}).value();
  }
};

TEST_F(CatalogTest, APowerCutAtAnyByteKeepsTheWholeFragmentsBeforeIt) {
  log::set_level(log::Level::error);
  std::mt19937 random(1);
  for (int round = 0; round < 60; ++round) {
    const auto made = pieces("gate", hour(round));
    const std::string whole = made[0].bytes + made[1].bytes + made[2].bytes;
    const std::size_t kept = random() % whole.size();
    // The file is short, or has its length and stale blocks in it.
    std::string left = whole.substr(0, kept);
    while (round % 2 == 0 && left.size() < whole.size()) left += static_cast<char>(~whole[left.size()]);
    write(layout.unfiled(made[0].recording), left);
    restart();

    const auto found = catalog->find({.range = {hour(round), hour(round + 1)}}).value();
    const auto intact = std::ranges::count_if(made, [&](const Piece& piece) { return piece.recording.bytes <= kept; });
    EXPECT_EQ(found.empty() ? 0ms : found[0].end - found[0].start, 400ms * intact) << kept;
  }
  log::set_level(log::Level::info);
}

TEST_F(CatalogTest, ACrashBetweenAnyTwoStepsIsRepaired) {
  const auto all = record_hours("gate", 4);
  fs::rename(layout.filed(all[0]), layout.unfiled(all[0]));  // It has its row, and has not moved.
  write(layout.marker(all[1]), "");                          // It is marked, and not deleted.
  write(layout.marker(all[2]), "");                          // It is deleted, and has its row.
  fs::remove(layout.filed(all[2]));
  EXPECT_THAT(restart(), ElementsAre(all[0], all[3]));
  EXPECT_EQ(catalog->bytes().value().at("gate"), all[0].bytes + all[3].bytes);
  EXPECT_FALSE(exists(layout.filed(all[1])) || exists(layout.marker(all[1])) || exists(layout.marker(all[2])));
}

TEST_F(CatalogTest, WhatHasTakenAFilesPlaceIsNotDeleted) {
  const auto all = record_hours("gate", 3);
  write(layout.filed(all[0]), "notes");
  fs::rename(layout.filed(all[1]), folder.path() / "saved.mp4");
  create_symlink(folder.path() / "saved.mp4", layout.filed(all[1]));
  ASSERT_TRUE(catalog->remove(all));
  EXPECT_TRUE(restart().empty());
  EXPECT_TRUE(exists(layout.filed(all[0])) && exists(layout.filed(all[1])) && !exists(layout.filed(all[2])));
}

TEST_F(CatalogTest, AgeSparesStarsAndKeepsEventsLonger) {
  const auto gate = record_hours("gate", 6);
  const auto yard = record_hours("yard", 6);
  std::vector<store::Entry> events{
      events::Event{.camera = "gate", .type = events::Type::line_cross, .time = hour(0)},
      events::Event{.camera = "gate", .type = events::Type::line_cross, .time = hour(2) + 5s}};
  ASSERT_TRUE(database->add_events(events) &&
              database->add_star({.camera = "gate", .range = {hour(1), hour(1) + 1ms}}));
  const Limits limits{{.footage = {.max_age = 90min, .event_footage_age = 5h}},
                      {{"yard", {.limits = {.max_age = 150min}}}}};
  ASSERT_TRUE(Retention(*catalog, pruned).prune_by_age(limits, hour(6)));
  EXPECT_THAT(restart(), ElementsAre(gate[1], gate[2], yard[4], gate[5], yard[5]));
}

TEST_F(CatalogTest, SizeTakesTheOldestOfTheCameraAndThenOfAll) {
  const auto gate = record_hours("gate", 4);
  const auto yard = record_hours("yard", 4);
  const std::uint64_t each = gate[0].bytes;
  ASSERT_TRUE(database->add_star({.camera = "gate", .range = {hour(0), hour(1)}}));
  Retention retention(*catalog, pruned);
  ASSERT_TRUE(
      retention.prune_by_size({{.footage = {.max_bytes = 4 * each}}, {{"yard", {.limits = {.max_bytes = each}}}}}));
  EXPECT_THAT(catalog->find({}).value(), ElementsAre(gate[0], gate[2], gate[3], yard[3]));
  EXPECT_EQ(bytes_in(retention.free(100 * each)), 3 * each);
  EXPECT_THAT(restart(), ElementsAre(gate[0]));
}

TEST_F(CatalogTest, StarsThatFillALimitLeaveNewFootageItsShare) {
  const auto gate = record_hours("gate", 7);
  ASSERT_TRUE(database->add_star({.camera = "gate", .range = {hour(0), hour(4)}}));
  ASSERT_TRUE(Retention(*catalog, pruned).prune_by_size({{.footage = {.max_bytes = 4 * gate[0].bytes}}}));
  EXPECT_THAT(restart(), ElementsAre(gate[0], gate[1], gate[2], gate[3], gate[6]));
}

TEST_F(CatalogTest, ADamagedFileIsCalledDamagedAndItsSoundPartsAreSaved) {
  const auto all = record_hours("gate", 4);
  const auto spoil = [&](const Recording& recording, const std::function<void(std::string&)>& edit) {
    std::string bytes = read_note(layout.filed(recording));
    edit(bytes);
    write(layout.filed(recording), bytes);
  };
  spoil(all[0], [](std::string& bytes) { bytes.replace(0, 300, 300, '\0'); });
  spoil(all[1], [](std::string& bytes) { bytes.resize(bytes.rfind("mdat")); });
  spoil(all[2], [](std::string& bytes) { bytes.clear(); });
  const Audit found = audit(layout, database.get(), Depth::index).value();
  EXPECT_THAT(found.findings, ::testing::Each(::testing::Field(&Audit::Finding::kind, Audit::Finding::Kind::damaged)));
  EXPECT_EQ(found.findings.size(), 3);

  ASSERT_TRUE(rebuild_index(layout, *database, Depth::checksums));
  const auto left = restart();
  ASSERT_THAT(left, ElementsAre(all[0], all[1], all[3]));
  EXPECT_EQ(left[0].end, all[0].end);
  EXPECT_EQ(left[1].end, all[1].start + 800ms);
  EXPECT_TRUE(find_still(*catalog, "gate", all[0].start));
  EXPECT_TRUE(exists(fs::path(layout.filed(all[1]).string() + ".damaged")));
}

TEST_F(CatalogTest, ARepairRestoresTheStarsThatWereLostAndNotThoseRemoved) {
  record_hours("gate", 1);
  const store::Star kept{1, "gate", {hour(0), hour(1)}, "the thief"};
  StarCopies copies(layout);
  copies.update({kept, {2, "gate", {hour(2), hour(3)}}});
  copies.update({kept});
  StarCopies(layout).update({});  // A server on a new database.

  EXPECT_EQ(rebuild_index(layout, *database, Depth::index).value().lost_stars.size(), 1);
  const auto stars = database->stars("").value();
  ASSERT_EQ(stars.size(), 1);
  EXPECT_EQ(std::pair(stars[0].range, stars[0].note), std::pair(kept.range, kept.note));
}

TEST_F(CatalogTest, AFolderThatHasGoneAwayIsNeitherWrittenToNorRepaired) {
  const fs::path share = folder.path() / "share";
  create_directory_symlink(share, layout.root());
  Volume volume(layout, false);
  EXPECT_THAT(volume.hold().error().message, ::testing::HasSubstr("is not there"));
  create_directory(share);
  EXPECT_TRUE(volume.hold().value());
  const auto all = record_hours("gate", 1);

  fs::rename(share, folder.path() / "away");
  create_directory(share);
  EXPECT_THAT(volume.hold().error().message, ::testing::HasSubstr("not mounted"));
  EXPECT_FALSE(Volume(layout, true).hold());
  EXPECT_FALSE(rebuild_index(layout, *database, Depth::index));
  EXPECT_TRUE(fs::is_empty(share));

  fs::rename(folder.path() / "away", share);
  EXPECT_TRUE(volume.hold().value());
  EXPECT_FALSE(volume.hold().value());
  EXPECT_EQ(restart(), all);
}

TEST_F(CatalogTest, AReserveThatIsRaisedWhileTheFolderIsAwayWaitsForConfirmation) {
  const auto all = record_hours("gate", 4);
  DiskBudget budget(folder.path());
  StorageManager storage({.reserve_bytes = 1}, *catalog, *database, budget, [] { return Problems(); });
  const SettingsByCamera cameras{{"gate", config::Recording()}};
  storage.keep(cameras);
  catalog->set_available(fail(Fault::unavailable, "away"));
  storage.configure({.reserve_bytes = std::uint64_t{1} << 60});
  storage.keep(cameras);
  catalog->set_available({});
  storage.keep(cameras);
  EXPECT_THAT(storage.status().pending_deletion.value().reason, ::testing::HasSubstr("storage.reserve"));
  EXPECT_EQ(restart(), all);
}

TEST_F(CatalogTest, FootageThatIsOutOfReachIsAProblemUntilARepair) {
  const auto tells = [&](const std::string& kind) {
    return std::ranges::contains(Archive::open(folder.path(), {}, *database, [] {}).value()->problems(), kind,
                                 &Problem::kind);
  };
  const auto expect_until_repair = [&](const std::string& kind, UtcTime later) {
    EXPECT_TRUE(tells(kind));
    leave_unfiled("gate", later);
    EXPECT_TRUE(tells(kind));
    EXPECT_EQ(database->find_recordings({}).value().back().start, later);
    EXPECT_TRUE(tells(kind));
    EXPECT_TRUE(rebuild_index(layout, *database, Depth::index));
    EXPECT_FALSE(tells(kind));
  };
  record_hours("gate", 2);
  EXPECT_FALSE(tells("storage.missing") || tells("storage.unlisted"));
  fs::rename(layout.root(), folder.path() / "away");
  expect_until_repair("storage.missing", hour(2));

  ASSERT_TRUE(database->remove_recordings(restart()));
  write(layout.pruning_note(), PruningNote().text());
  expect_until_repair("storage.unlisted", hour(3));
  EXPECT_EQ(restart().size(), 2);
  EXPECT_FALSE(exists(layout.pruning_note()));
}

TEST_F(CatalogTest, ASalvageOnAFullDiskLeavesTheFileForTheNextRepair) {
  const Recording damaged = record_hours("gate", 1)[0];
  const fs::path file = layout.filed(damaged);
  fs::resize_file(file, read_note(file).rfind("mdat"));
  rlimit usual{};
  getrlimit(RLIMIT_FSIZE, &usual);
  const rlimit small{100, usual.rlim_max};
  const auto handler = std::signal(SIGXFSZ, SIG_IGN);
  setrlimit(RLIMIT_FSIZE, &small);
  const auto saved = on_disk([&] { return salvage(layout, damaged, file); });
  setrlimit(RLIMIT_FSIZE, &usual);
  std::signal(SIGXFSZ, handler);
  EXPECT_FALSE(saved || exists(layout.unfiled(damaged)));

  ASSERT_TRUE(rebuild_index(layout, *database, Depth::checksums));
  EXPECT_EQ(restart().at(0).end, damaged.start + 800ms);
}

TEST_F(CatalogTest, AFailedWriteStopsBeingAProblemOnceATestWriteWorks) {
  write(layout.root() / "gate", "in the way");
  PacketBuffer buffer;
  for (const media::Packet& packet : packets) buffer.add(packet);
  buffer.want(packets[0].time, packets[3].time);
  sched::Ledger ledger;
  WritingReport report;
  FootageWriter writer("gate", std::move(buffer), {}, *catalog, ledger, report);
  writer.write({}, true, {});
  const auto problem_after_a_pause = [&] {
    report.next_test_write.value() = {};
    writer.trim(MediaTime::max() - 1h);
    writer.write({}, true, {});
    return report.problem;
  };
  EXPECT_THAT(problem_after_a_pause(), ::testing::HasSubstr("cannot write"));
  fs::remove(layout.root() / "gate");
  EXPECT_EQ(problem_after_a_pause(), "");
  EXPECT_TRUE(fs::is_empty(layout.root() / "gate"));
}

TEST_F(CatalogTest, LateSpeechHasWhatIsHeldRecordedIfItIsATrigger) {
  create_directory(layout.root());
  const Duration shift = to_media_time(mono_now()) - 20s - packets[0].time;
  for (const std::string trigger : {"motion", "speech", "watchword"}) {
    Recorder recorder(trigger, {.triggers = {trigger}}, *catalog, [] {});
    for (media::Packet packet : packets) {
      packet.time = packet.decode_time += shift;
      recorder.add(packet);
    }
    recorder.end_stream();
    recorder.expect_late_speech();
    recorder.write({});
    EXPECT_EQ(recorder.ledger().counts.completed, trigger == "motion" ? 0 : packets.size()) << trigger;
  }
}

TEST_F(CatalogTest, AClipShortensOnlyVeryLongGapsAndPassesOverALostFile) {
  for (const UtcTime start : {hour(0), hour(0) + 10s, hour(0) + 20s, hour(30)}) leave_unfiled("gate", start);
  fs::remove(layout.filed(restart()[1]));
  const Clip clip = Clip::make(*catalog, "gate", {hour(0) + 250ms, hour(31)}).value();
  EXPECT_EQ(clip.start(), hour(0) + 250ms);
  EXPECT_EQ(clip.offset_of(hour(0) + 20s), 19'750ms);
  EXPECT_EQ(std::chrono::round<std::chrono::milliseconds>(clip.offset_of(hour(30))), 20'950ms + Clip::longest_gap);

  const std::string whole = clip.read(0, clip.size() + 1).value();
  ASSERT_EQ(whole.size(), clip.size());
  std::mt19937 random(1);
  for (int round = 0; round < 50; ++round) {
    const std::size_t offset = random() % whole.size();
    ASSERT_EQ(clip.read(offset, 999).value(), whole.substr(offset, 999));
  }
  EXPECT_EQ(find_coverage(*catalog, "gate", {hour(0), hour(1)}).value().spans.size(), 3);
}

TEST_F(CatalogTest, NoDamageToAFileUpsetsItsReaders) {
  log::set_level(log::Level::error);
  const auto made = pieces("gate", hour(0));
  const Recording recording = record_hours("gate", 1)[0];
  std::mt19937 random(1);
  int played = 0;
  for (int round = 0; round < 500; ++round) {
    std::string bytes = made[0].bytes + made[1].bytes;
    for (int flip = 0; flip < 3; ++flip) bytes[random() % 1000] = static_cast<char>(random());
    write(layout.filed(recording), bytes);
    const auto clip = Clip::make(*catalog, "gate", store::all_time);
    played += clip && clip->read(0, 1 << 20) ? 1 : 0;
  }
  log::set_level(log::Level::info);
  EXPECT_TRUE(0 < played && played < 500);
}

}  // namespace
}  // namespace watchword::archive
