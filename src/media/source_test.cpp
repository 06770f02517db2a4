#include "media/source.hpp"

#include <gmock/gmock.h>

#include <fstream>

#include "base/testing.hpp"
#include "media/decoder.hpp"
#include "media/fragment.hpp"
#include "media/testing.hpp"
#include "media/video_reader.hpp"

namespace watchword::media {
namespace {

using namespace std::chrono_literals;

struct ClipTest : ::testing::Test {
  testing::TemporaryFolder folder;
  std::filesystem::path clip = folder.path() / "clip.mp4";
};

std::vector<Frame> all_frames(const std::filesystem::path& file) {
  auto reader = VideoReader::open(file).value();
  std::vector<Frame> frames;
  while (const auto frame = reader.next().value()) frames.push_back(*frame);
  return frames;
}

TEST_F(ClipTest, TheReaderGivesEveryFrameFromTimeZero) {
  testing::write_clip(clip, 12, 100ms);
  const std::vector<Frame> frames = all_frames(clip);
  ASSERT_EQ(frames.size(), 12);
  EXPECT_EQ(frames.front().time, MediaTime());
  EXPECT_EQ(frames.back().time, MediaTime(1100ms));
  EXPECT_EQ(frames.back().size(), (Size{160, 120}));
}

TEST_F(ClipTest, TheReaderNamesAFileThatIsNoVideo) {
  EXPECT_THAT(VideoReader::open(clip).error().message, ::testing::HasSubstr("clip.mp4: No such file"));
  std::ofstream(clip) << "<html>404 Not Found</html>";
  EXPECT_THAT(VideoReader::open(clip).error().message, ::testing::HasSubstr("clip.mp4: not a video"));
}

TEST_F(ClipTest, AFileLoopsOnOneTimelineAndInOneFormat) {
  testing::write_clip(clip, 5, 2ms);
  auto source = Source::open({clip}, {}).value();
  Packet last = source.read().value();
  EXPECT_THAT(last.format->codec_string, ::testing::StartsWith("avc1.64"));
  for (int count = 1; count < 17; ++count) {
    const Packet packet = source.read().value();
    EXPECT_GT(packet.time, last.time);
    EXPECT_EQ(packet.format, last.format);
    EXPECT_EQ(packet.keyframe, count % 5 == 0);
    last = packet;
  }
}

TEST_F(ClipTest, AStopRequestEndsReading) {
  testing::write_clip(clip, 2, 1s);
  const std::stop_source stop;
  auto source = Source::open({clip}, stop.get_token()).value();
  stop.request_stop();
  EXPECT_EQ(source.read().error().fault, Fault::cancelled);
}

TEST_F(ClipTest, PseudoProtocolsAreNeverOpened) {
  testing::write_clip(clip, 2, 1ms);
  for (const std::string prefix : {"concat:", "file://", "cache:", "subfile,,start,0,end,0,,:"}) {
    EXPECT_FALSE(Source::open({prefix + clip.string()}, {})) << prefix;
  }
}

TEST_F(ClipTest, FragmentsMuxedApartPlayAsOneStream) {
  const std::vector<Packet> packets = testing::camera_packets(clip, 11);
  const std::span all(packets);
  const MediaTime origin = packets[0].time;
  const Tracks tracks{.video = packets[0].format, .sound = nullptr};
  const auto joined = folder.path() / "joined.mp4";
  std::ofstream(joined) << mux_header(tracks).value()
                        << mux_fragment(tracks, all.first(4), {}, origin, packets[4].time, 1).value()
                        << mux_fragment(tracks, all.subspan(4, 6), {}, origin, packets[10].time, 2).value();

  const std::vector<Frame> frames = all_frames(joined);
  ASSERT_EQ(frames.size(), 10);
  for (int index = 0; index < 10; ++index) EXPECT_EQ(frames[index].time, MediaTime(index * 100ms));
}

TEST_F(ClipTest, TheDecoderFollowsAChangeOfSizeAndKeepsEachPacketsTimes) {
  Decoder decoder;
  for (const Size size : {Size{160, 120}, Size{96, 64}}) {
    for (const Packet& packet : testing::camera_packets(clip, 3, size)) {
      const Decoded decoded = decoder.decode(packet).value();
      ASSERT_EQ(decoded.frames.size(), 1);
      EXPECT_FALSE(decoded.corrupt);
      EXPECT_EQ(decoded.frames[0].size(), size);
      EXPECT_EQ(decoded.frames[0].time, packet.time);
      EXPECT_EQ(decoded.frames[0].arrival, packet.arrival);
    }
  }
}

}  // namespace
}  // namespace watchword::media
