#include "media/sound_source.hpp"

#include <gmock/gmock.h>
#include <unistd.h>

#include <array>
#include <cmath>
#include <fstream>
#include <sstream>
#include <thread>

#include "base/testing.hpp"
#include "media/pcm_format.hpp"
#include "media/testing.hpp"

namespace watchword::media {
namespace {

using ::testing::HasSubstr;

/// As a program writes it to a pipe, with no length: 16-bit, 16 kHz, one channel.
std::string piped_wav(int samples) {
  using namespace std::string_literals;
  std::string bytes =
      "RIFF\xFF\xFF\xFF\xFFWAVEfmt \x10\0\0\0\1\0\1\0\x80\x3E\0\0\0\x7D\0\0\2\0\x10\0data\xFF\xFF\xFF\xFF"s;
  for (int index = 0; index < samples; ++index) {
    const auto sample = static_cast<std::int16_t>(8000 * std::sin(index * 0.2));
    bytes.append(reinterpret_cast<const char*>(&sample), sizeof(sample));
  }
  return bytes;
}

struct SoundPipeTest : ::testing::Test {
  void SetUp() override { ASSERT_EQ(pipe(ends.data()), 0); }
  void TearDown() override {
    for (const int end : ends) close(end);
  }

  void send(std::string_view bytes) const { ASSERT_EQ(write(ends[1], bytes.data(), bytes.size()), std::ssize(bytes)); }
  void hang_up() { close(std::exchange(ends[1], -1)); }
  Result<SoundSource> open(std::string head) const {
    return SoundSource::open_pipe(ends[0], std::move(head), stop.get_token());
  }

  static std::vector<float> rest_of(SoundSource& source) {
    std::vector<float> all;
    for (auto more = source.read().value(); !more.empty(); more = source.read().value())
      all.insert(all.end(), more.begin(), more.end());
    return all;
  }

  std::array<int, 2> ends{};
  std::stop_source stop;
};

TEST_F(SoundPipeTest, SoundComesBeforeThePipeEndsAndNoSampleIsLost) {
  const std::string bytes = piped_wav(2 * speech_rate);
  constexpr std::size_t head = 10;
  constexpr std::size_t one_second = std::size_t{2} * speech_rate;
  send(bytes.substr(head, one_second));
  auto source = open(bytes.substr(0, head)).value();
  std::vector<float> all = source.read().value();
  EXPECT_FALSE(all.empty());

  send(bytes.substr(head + one_second));
  hang_up();
  std::ranges::copy(rest_of(source), std::back_inserter(all));
  ASSERT_EQ(all.size(), 2 * speech_rate);
  for (int index = 0; index < 2 * speech_rate; index += 97)
    ASSERT_NEAR(all[index], 8000 * std::sin(index * 0.2) / 32768, 0.01) << index;
  EXPECT_TRUE(source.read().value().empty());
}

TEST_F(SoundPipeTest, AStopEndsTheWait) {
  send(piped_wav(speech_rate));
  auto source = open("").value();
  const std::jthread stopper([&] {
    std::this_thread::sleep_for(std::chrono::milliseconds(50));
    stop.request_stop();
  });
  EXPECT_LE(rest_of(source).size(), speech_rate);
  EXPECT_EQ(open("").error().fault, Fault::cancelled);
}

TEST_F(SoundPipeTest, WhatIsNotSoundOrPointsElsewhereIsRefused) {
  const testing::TemporaryFolder folder;
  const std::string file = folder.path() / "sound.wav";
  std::ofstream(file) << piped_wav(speech_rate);
  hang_up();
  for (const std::string& bytes :
       {std::string(), std::string("<html>404 Not Found</html>"), "ffconcat version 1.0\nfile " + file + "\n",
        "#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\n" + file + "\n#EXT-X-ENDLIST\n"}) {
    EXPECT_THAT(open(bytes).error().message, HasSubstr("not audio or video")) << bytes;
  }
}

TEST_F(SoundPipeTest, VideoWithoutSoundIsNamed) {
  const testing::TemporaryFolder folder;
  testing::write_clip(folder.path() / "clip.mp4", 3, std::chrono::milliseconds(100));
  std::ostringstream bytes;
  bytes << std::ifstream(folder.path() / "clip.mp4").rdbuf();
  hang_up();
  EXPECT_THAT(open(bytes.str()).error().message, HasSubstr("no audio track"));
}

}  // namespace
}  // namespace watchword::media
