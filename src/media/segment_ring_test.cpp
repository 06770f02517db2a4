#include "media/segment_ring.hpp"

#include <gmock/gmock.h>

#include "media/playlist.hpp"

namespace watchword::media {
namespace {

using namespace std::chrono_literals;
using ::testing::HasSubstr;
using ::testing::Not;

struct SegmentRingTest : ::testing::Test {
  SegmentRing ring{100};
  std::shared_ptr<const VideoFormat> format = std::make_shared<VideoFormat>();
  int frame = 0;
  std::chrono::milliseconds step = 100ms;

  void feed(int frames, int keyframe_interval, std::size_t bytes = 1000) {
    for (const int end = frame + frames; frame < end; ++frame) {
      const MediaTime time(frame * step);
      ring.add({nullptr, format, bytes, frame % keyframe_interval == 0, time, time}, UtcTime(frame * step));
    }
  }
};

TEST_F(SegmentRingTest, CutsAtKeyframes) {
  feed(41, 20);
  EXPECT_EQ(write_playlist(ring.segments()),
            "#EXTM3U\n#EXT-X-VERSION:6\n#EXT-X-TARGETDURATION:2\n#EXT-X-MEDIA-SEQUENCE:100\n"
            "#EXT-X-DISCONTINUITY-SEQUENCE:1\n#EXT-X-MAP:URI=\"init-1.mp4\"\n"
            "#EXT-X-PROGRAM-DATE-TIME:1970-01-01T00:00:00.000Z\n#EXTINF:2.000,\n100.m4s\n"
            "#EXT-X-PROGRAM-DATE-TIME:1970-01-01T00:00:02.000Z\n#EXTINF:2.000,\n101.m4s\n");
}

TEST_F(SegmentRingTest, ALongGopIsCutShortButKeptBackToItsKeyframe) {
  feed(595, 200);
  EXPECT_EQ(ring.segments().front()->start(), MediaTime(20s));
  EXPECT_TRUE(ring.segments().front()->starts_with_keyframe());
  EXPECT_GT(ring.segments().back()->end, MediaTime(57s));
  EXPECT_THAT(write_playlist(ring.segments()), HasSubstr("TARGETDURATION:2\n"));
  EXPECT_THAT(write_playlist(ring.segments()), HasSubstr("#EXT-X-START:TIME-OFFSET=0.000\n"));
}

TEST_F(SegmentRingTest, ASlowCameraLeavesTheTargetDurationAsItIs) {
  for (const auto interval : {400ms, 500ms, 990ms, 1300ms, 2000ms}) {
    ring.clear();
    step = interval;
    frame = 0;
    feed(50, 10);
    EXPECT_THAT(write_playlist(ring.segments()), HasSubstr("TARGETDURATION:2\n")) << interval.count();
  }
}

TEST_F(SegmentRingTest, ASegmentOutlastsItsListingByItsLengthAndThePlaylists) {
  for (const int keyframe_interval : {4, 10, 13, 15, 19, 20}) {
    ring = SegmentRing(100);
    frame = 0;
    const auto is_listed = [&] { return write_playlist(ring.segments()).contains("\n100.m4s"); };
    while (ring.segments().empty()) feed(1, keyframe_interval);
    const Segment first = *ring.segments().front();
    Duration longest_playlist{};
    for (; is_listed(); feed(1, keyframe_interval)) longest_playlist = ring.segments().back()->end - first.start();
    const int unlisted = frame;
    while (ring.segments().front()->number == first.number) feed(1, keyframe_interval);
    EXPECT_GE((frame - unlisted) * step, first.duration() + longest_playlist) << keyframe_interval;
  }
}

TEST_F(SegmentRingTest, IsBoundedByTimeAndByBytes) {
  feed(10'001, 10);
  EXPECT_EQ(ring.segments().back()->end - ring.segments().front()->start(), SegmentRing::keep);

  feed(1000, 1'000'000, 1 << 20);
  std::size_t bytes = 0;
  for (const auto& segment : ring.segments()) bytes += segment->bytes;
  EXPECT_LE(bytes, SegmentRing::max_bytes);
}

TEST_F(SegmentRingTest, ANewFormatGetsANewHeaderAfterADiscontinuity) {
  feed(20, 10);
  format = std::make_shared<VideoFormat>();
  feed(11, 10);
  EXPECT_THAT(write_playlist(ring.segments()),
              HasSubstr("101.m4s\n#EXT-X-DISCONTINUITY\n#EXT-X-MAP:URI=\"init-2.mp4\""));
}

TEST_F(SegmentRingTest, NumbersRiseAcrossAReconnection) {
  feed(20, 10);
  ring.clear();
  feed(11, 10);
  const std::string playlist = write_playlist(ring.segments());
  EXPECT_THAT(playlist, HasSubstr("MEDIA-SEQUENCE:101\n#EXT-X-DISCONTINUITY-SEQUENCE:2\n"));
  EXPECT_THAT(playlist, Not(HasSubstr("100.m4s")));
}

}  // namespace
}  // namespace watchword::media
