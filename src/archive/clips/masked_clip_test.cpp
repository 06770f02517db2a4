#include "archive/clips/masked_clip.hpp"

#include <gtest/gtest.h>

#include <fstream>

#include "archive/format/boxes.hpp"
#include "archive/format/packer.hpp"
#include "base/testing.hpp"
#include "media/testing.hpp"

namespace watchword::archive {
namespace {

using namespace std::chrono_literals;

struct MaskedClipTest : ::testing::Test {
  static constexpr UtcTime noon{std::chrono::days(20'000) + 12h};

  /// A file of 1.2 s for each start. `spoil` may change its bytes.
  void record(
      const std::vector<UtcTime>& starts, const std::function<void(std::string&)>& spoil = [](std::string&) {}) {
    const auto packets = testing::camera_packets(folder.path() / "source.mp4", 12);
    for (const UtcTime start : starts) {
      Piece piece = Packer("gate").pack({packets, {}, packets.front().time + 1200ms}, start, {}).value();
      const auto path = catalog.layout().unfiled(piece.recording);
      create_directories(path.parent_path());
      std::ofstream(path, std::ios::binary) << piece.bytes;
    }
    ASSERT_TRUE(catalog.recover() && catalog.settle());
    const auto first = catalog.layout().filed({"gate", starts.front()});
    std::string bytes = catalog.opener()({"gate", starts.front()}).read(0, file_size(first));
    spoil(bytes);
    std::ofstream(first, std::ios::binary) << bytes;
  }

  MaskedClip clip_of(TimeRange range) {
    Clip::Listing listing;
    const auto source = std::make_shared<Clip>(Clip::make(catalog, "gate", range, &listing).value());
    const auto count = [this](const media::Frame& frame) {
      ++painted;
      return frame;
    };
    return MaskedClip::make(source, std::move(listing), "gate", {"count", count}).value();
  }

  static std::string whole(const MaskedClip& clip, Masker& masker) {
    std::string bytes = clip.head();
    while (bytes.size() < clip.size()) bytes += clip.read_part(bytes.size(), masker).value().bytes;
    return bytes;
  }

  testing::TemporaryFolder folder;
  std::unique_ptr<store::Database> database = store::Database::open(folder.path()).value();
  Catalog catalog{Layout(folder.path()), *database};
  int painted = 0;
  Masker shared{1, std::make_shared<sched::Ledger>()};
};

TEST_F(MaskedClipTest, NothingIsEncodedUntilItIsReadAndThenOnceForClipsThatOverlap) {
  record({noon, noon + 10s, noon + 20s});
  const MaskedClip all = clip_of({noon, noon + 1min});
  EXPECT_EQ(painted, 0);
  const std::string bytes = whole(all, shared);
  whole(clip_of({noon + 5s, noon + 1min}), shared);
  EXPECT_EQ(painted, 36);
  EXPECT_EQ(bytes.size(), all.size());

  // A range may be asked for long after the rest, or of another node.
  Masker fresh(1, std::make_shared<sched::Ledger>());
  EXPECT_EQ(whole(all, fresh), bytes);
}

TEST_F(MaskedClipTest, AGapAtTheStartIsLeftOutAndALongOneLastsAnHour) {
  record({noon, noon + 5h});
  const std::string bytes = whole(clip_of({noon - 1h, noon + 6h}), shared);
  const auto moofs = bodies_of(bytes, "moof");
  ASSERT_EQ(moofs.size(), 2);
  EXPECT_EQ(read_fragment(moofs[0], 0).first_tick(), 0);
  EXPECT_EQ(read_fragment(moofs[0], 0).end_tick(), read_fragment(moofs[1], 0).first_tick());
  EXPECT_NEAR(read_fragment(moofs[1], 0).end_tick() / 90'000.0, 1.2 + 3600 + 1.2, 0.002);
}

TEST_F(MaskedClipTest, DamagedPicturesKeepTheirPlacesAndCostNoOthers) {
  record({noon, noon + 10s}, [](std::string& bytes) {
    const std::size_t data = bytes.find("mdat") + 4;
    std::fill_n(bytes.begin() + data, bodies_of(bytes, "mdat").front().size(), '\xFF');
  });
  const std::string bytes = whole(clip_of({noon, noon + 1min}), shared);
  for (const std::string_view moof : bodies_of(bytes, "moof"))
    EXPECT_EQ(read_fragment(moof, 0).samples[video_track].size(), 12);
  EXPECT_EQ(painted, 24);
}

}  // namespace
}  // namespace watchword::archive
