#include "speech/subtitles/cues.hpp"

#include <gmock/gmock.h>

#include <random>
#include <ranges>

#include "speech/segments.hpp"
#include "speech/subtitles/breaks.hpp"

namespace watchword::speech {
namespace {

using namespace std::chrono_literals;
using ::testing::ElementsAre;

Segment said_evenly(std::string_view text, std::string_view before_each = " ") {
  std::vector<Word> words;
  for (const auto word : std::views::split(text, ' ')) {
    const Duration start = 400ms * std::ssize(words);
    words.push_back({start, start + 400ms, std::string(before_each) + std::string(word.begin(), word.end())});
  }
  return with_words({}, words);
}

std::vector<std::string> lines_of(const Segment& segment) {
  std::vector<std::string> lines;
  for (const Cue& cue : make_cues({&segment, 1}, {})) lines.insert(lines.end(), cue.lines.begin(), cue.lines.end());
  return lines;
}

TEST(Cues, LinesBreakBySense) {
  EXPECT_THAT(lines_of(said_evenly("She left the small brown parcel behind the bin and went away.")),
              ElementsAre("She left the small brown parcel", "behind the bin and went away."));
  EXPECT_THAT(lines_of(said_evenly("今日 は 天気 が 良い ので 東京 の 公園 を 散歩 しま した。", "")),
              ElementsAre("今日は天気が良いので", "東京の公園を散歩しました。"));
}

TEST(Cues, AnyWordsKeepTheirOrderTheirTimesAndTheLimits) {
  std::mt19937 chance(3);
  for (int round = 0; round < 40; ++round) {
    const config::Subtitles limits{.line_length = 10 + static_cast<int>(chance() % 40),
                                   .lines = 1 + static_cast<int>(chance() % 3)};
    std::vector<Word> words;
    for (Duration time{}; words.size() < 60;
         time = words.back().end + (chance() % 6 == 0 ? 1ms * static_cast<int>(chance() % 2500) : 0ms))
      words.push_back({time, time + 1ms * (150 + chance() % 500),
                       " " + std::string(1 + chance() % 8, 'x') + (chance() % 7 == 0 ? "." : "")});
    const Segment segment = with_words({}, words);
    auto word = words.begin();
    Duration free_from{};
    for (const auto& [span, lines, speaker] : make_cues({&segment, 1}, limits)) {
      EXPECT_GE(span.start, free_from);
      EXPECT_LE(span.length(), limits.longest);
      EXPECT_LE(std::ssize(lines), limits.lines);
      free_from = span.end + limits.gap;
      for (const std::string& line : lines) {
        EXPECT_LE(size_of(line).width, limits.line_length);
        for (const auto text : std::views::split(line, ' ')) {
          ASSERT_EQ(" " + std::string(text.begin(), text.end()), word->text);
          EXPECT_GE(word->start, span.start - 250ms);
          EXPECT_LE(word->end, span.end + 250ms);
          ++word;
        }
      }
    }
    EXPECT_EQ(word, words.end());
  }
}

}  // namespace
}  // namespace watchword::speech
