#include "media/mono_converter.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <limits>

namespace watchword::media {
namespace {

std::vector<float> to_mono(const std::vector<float>& interleaved, int rate, int channels, std::size_t piece) {
  const std::string_view bytes(reinterpret_cast<const char*>(interleaved.data()), interleaved.size() * sizeof(float));
  MonoConverter converter;
  std::vector<float> mono;
  for (std::size_t at = 0; at < bytes.size(); at += piece) {
    EXPECT_TRUE(converter.add(bytes.substr(at, piece), {rate, channels, PcmFormat::Encoding::f32}, mono));
  }
  converter.flush(mono);
  return mono;
}

TEST(MonoConverter, OppositeChannelsDoNotCancelWhateverThePieces) {
  std::vector<float> stereo;
  for (int at = 0; at < 44'100; ++at) {
    stereo.push_back(0.5F * std::sin(static_cast<float>(at) / 20));
    stereo.push_back(-stereo.back());
  }
  const std::vector<float> mono = to_mono(stereo, 44'100, 2, 1 << 20);
  EXPECT_NEAR(mono.size(), speech_rate, 1);
  EXPECT_NEAR(std::ranges::max(mono), 0.5, 0.01);
  EXPECT_EQ(to_mono(stereo, 44'100, 2, 1001), mono);
}

TEST(MonoConverter, SamplesOutOfRangeAreMadeSafe) {
  EXPECT_EQ(to_mono({7, std::numeric_limits<float>::quiet_NaN(), -0.5}, speech_rate, 1, 5),
            (std::vector<float>{1, 0, -0.5}));
}

}  // namespace
}  // namespace watchword::media
