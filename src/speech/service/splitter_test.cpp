#include "speech/service/splitter.hpp"

#include <gmock/gmock.h>

#include <random>

#include "speech/service/testing.hpp"

namespace watchword::speech {
namespace {

using SampleRange = std::pair<std::int64_t, std::int64_t>;

std::vector<SampleRange> split(std::span<const float> sound, Splitter::Pace pace, std::size_t piece) {
  const testing::LoudnessAsVoice voice;
  Splitter splitter(voice, pace);
  std::vector<SampleRange> spans;
  for (std::span<const float> rest = sound; !splitter.ended();) {
    const auto next = rest.first(std::min(piece, rest.size()));
    rest = rest.subspan(next.size());
    splitter.add(next);
    if (next.empty()) splitter.end();
    while (const auto window = splitter.next().value()) {
      spans.emplace_back(window->first_sample, window->first_sample + std::ssize(window->samples));
      EXPECT_EQ(window->samples.back(), sound[spans.back().second - 1]);
    }
  }
  EXPECT_TRUE(splitter.exhausted());
  return spans;
}

TEST(Splitter, WindowsHoldAllTheSpeechOnceWhateverThePieces) {
  std::mt19937 chance(7);
  for (int round = 0; round < 4; ++round) {
    std::vector<double> seconds;
    for (int part = 0; part < 5; ++part) {
      seconds.push_back(std::uniform_real_distribution(0.3, part == 2 ? 45.0 : 9.0)(chance));
      seconds.push_back(std::uniform_real_distribution(0.0, 3.5)(chance));
    }
    const std::vector<float> sound = testing::tone_and_silence(seconds);
    const auto pace = round % 2 == 0 ? Splitter::Pace::file : Splitter::Pace::live;
    const std::vector<SampleRange> spans = split(sound, pace, 16'000);
    EXPECT_EQ(split(sound, pace, 100 + chance() % 9000), spans);

    const auto is_silent = [&](std::int64_t from, std::int64_t to) {
      return std::all_of(sound.begin() + from, sound.begin() + to, std::logical_not());
    };
    std::int64_t reached = 0;
    for (const auto& [first, end] : spans) {
      ASSERT_GE(first, reached);
      EXPECT_TRUE(is_silent(reached, first));
      EXPECT_LE(duration_of(end - first), Recognizer::longest_window);
      reached = end;
    }
    EXPECT_TRUE(is_silent(reached, std::ssize(sound)));
  }
}

TEST(Splitter, AFullWindowIsCutInItsLongestPause) {
  const auto spans = split(testing::tone_and_silence({17, 0.2, 3, 1, 5, 0.2, 10}), Splitter::Pace::file, 16'000);
  ASSERT_EQ(spans.size(), 2);
  EXPECT_NEAR(to_seconds(duration_of(spans[0].second)), 20.7, 0.3);
}

TEST(Splitter, SilenceAndClicksGiveNoWindow) {
  EXPECT_THAT(split(testing::tone_and_silence({0, 2, 0.01, 4}), Splitter::Pace::file, 16'000), ::testing::IsEmpty());
}

}  // namespace
}  // namespace watchword::speech
