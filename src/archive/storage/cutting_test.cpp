#include "archive/storage/cutting.hpp"

#include <gmock/gmock.h>

#include <fstream>

#include "archive/clips/masked_clip.hpp"
#include "archive/export/plan.hpp"
#include "archive/format/packer.hpp"
#include "archive/storage/audit.hpp"
#include "base/testing.hpp"
#include "media/testing.hpp"
#include "store/shares.hpp"
#include "store/usage.hpp"

namespace watchword::archive {
namespace {

using namespace std::chrono_literals;
using ::testing::ElementsAre;

/// One file from noon of four GOPs of 1.2 s, each in three fragments.
struct CuttingTest : ::testing::Test {
  static constexpr UtcTime noon{std::chrono::days(20'000) + 12h};
  using Span = std::pair<int, int>;

  CuttingTest() {
    const auto gop = testing::camera_packets(folder.path() / "source.mp4", 12);
    Packer packer("gate");
    for (int first = 0; first < 48; first += 4) {
      std::vector<media::Packet> packets(gop.begin() + first % 12, gop.begin() + first % 12 + 4);
      for (media::Packet& packet : packets) packet.time = packet.decode_time += 1200ms * (first / 12);
      const Cut cut{packets, {}, packets.front().time + 400ms, first > 0};
      bytes += packer.pack(cut, noon + 100ms * first, {}).value().bytes;
    }
    create_directories(layout.unfiled(whole).parent_path());
    std::ofstream(layout.unfiled(whole), std::ios::binary) << bytes;
    restart();
  }

  static TimeRange range(int from, int to) { return {noon + 1ms * from, noon + 1ms * to}; }

  void restart() {
    catalog.emplace(layout, *database);
    ASSERT_TRUE(catalog->recover() && catalog->settle());
  }

  /// In milliseconds from noon, once files and rows have been found to agree.
  std::vector<Span> left() {
    EXPECT_TRUE(audit(layout, database.get(), Depth::checksums).value().findings.empty());
    std::vector<Span> spans;
    const auto files = catalog->find({}).value();
    spans.reserve(files.size());
    for (const auto& file : files) spans.emplace_back((file.start - noon) / 1ms, (file.end - noon) / 1ms);
    return spans;
  }

  testing::TemporaryFolder folder;
  Layout layout{folder.path()};
  std::unique_ptr<store::Database> database = store::Database::open(folder.path()).value();
  std::optional<Catalog> catalog;
  store::Recording whole{"gate", noon};
  std::string bytes;
};

TEST_F(CuttingTest, AFileEndsAtAFragmentAndGoesOnFromAKeyframe) {
  EXPECT_EQ(foresee_removal(*catalog, "gate", range(900, 1300)).value().range, range(800, 2400));
  for (int attempt = 0; attempt < 2; ++attempt) {
    ASSERT_TRUE(cut_out(*catalog, "gate", range(900, 1300)));
    EXPECT_THAT(left(), ElementsAre(Span(0, 800), Span(2400, 4800)));
  }
  ASSERT_TRUE(cut_out(*catalog, "gate", range(-5, 2500)));
  EXPECT_THAT(left(), ElementsAre(Span(3600, 4800)));
}

TEST_F(CuttingTest, AFileThatARepairSetAsideGoesIfItMayReachIntoTheRange) {
  const auto aside = [&](std::chrono::minutes after) {
    return layout.filed({"gate", noon + after}).concat(".damaged");
  };
  for (const auto after : {-5min, -1min, 1min}) std::ofstream(aside(after)) << bytes;
  ASSERT_TRUE(cut_out(*catalog, "gate", range(900, 1300)));
  EXPECT_TRUE(exists(aside(-5min)));
  EXPECT_FALSE(exists(aside(-1min)));
  EXPECT_TRUE(exists(aside(1min)));
}

TEST_F(CuttingTest, ACrashBeforeTheFileOrItsRowIsShortenedIsMadeGood) {
  const auto rows = catalog->find({}).value();
  for (const bool file_too : {false, true}) {
    ASSERT_TRUE(cut_out(*catalog, "gate", range(900, 1300)));
    ASSERT_TRUE(database->add_recordings(rows));
    if (file_too) std::ofstream(layout.filed(whole), std::ios::binary) << bytes;
    restart();
    ASSERT_TRUE(cut_out(*catalog, "gate", range(900, 1300)));
    EXPECT_THAT(left(), ElementsAre(Span(0, 800), Span(2400, 4800)));
  }
}

TEST_F(CuttingTest, WhatWasMadeOfTheFileBeforeGivesNothingAfterwards) {
  const Stretch planned = ExportPlan::make(*catalog, "gate", range(0, 4800)).value().stretches.at(0);
  Clip::Listing listing;
  const auto clip = std::make_shared<Clip>(Clip::make(*catalog, "gate", range(1200, 2000), &listing).value());
  const auto masked = MaskedClip::make(clip, listing, "gate", {"none", std::identity()}).value();
  Masker masker(1, std::make_shared<sched::Ledger>());
  ASSERT_TRUE(masked.read_part(masked.head().size(), masker));

  ASSERT_TRUE(cut_out(*catalog, "gate", range(1200, 2000)));
  EXPECT_FALSE(clip->read_data(0, 1));
  EXPECT_FALSE(masked.read_part(masked.head().size(), masker));
  EXPECT_FALSE(planned.clip(*catalog));
}

TEST_F(CuttingTest, AnExportTellsAFileThatIsLostFromTimeThatWasNotRecorded) {
  ASSERT_TRUE(cut_out(*catalog, "gate", range(1200, 2400)));
  const auto gaps = [&] { return ExportPlan::make(*catalog, "gate", range(0, 4800)).value().gaps; };
  EXPECT_THAT(gaps(), ElementsAre(::testing::FieldsAre(range(1200, 2400), Gap::Cause::not_recorded)));
  std::filesystem::remove(layout.filed(whole));
  EXPECT_THAT(gaps(), ElementsAre(::testing::FieldsAre(range(0, 2400), Gap::Cause::damaged)));
}

TEST_F(CuttingTest, AShareLinkKeepsItsFileAndCountsLikeAStar) {
  ASSERT_TRUE(store::Shares(*database).add({.id = "1", .camera = "gate", .range = range(100, 200)}));
  EXPECT_TRUE(catalog->find_filed({.unstarred = true}).value().empty());
  EXPECT_EQ(store::starred_bytes(*database).value().at("gate"), catalog->bytes().value().at("gate"));
}

}  // namespace
}  // namespace watchword::archive
