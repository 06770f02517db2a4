#include <gmock/gmock.h>

#include "speech/engines/whisper/alignment.hpp"
#include "speech/engines/whisper/features.hpp"
#include "speech/engines/whisper/search.hpp"
#include "speech/engines/whisper/segments.hpp"
#include "speech/engines/whisper/vocabulary.hpp"

namespace watchword::whisper {
namespace {

using ::testing::ElementsAre;

// "Ġ" spells a space. The last three are the bytes of 東, in two tokens, and of 京.
const std::vector<std::string> few_spellings{"a", "b", "Ġ", ".", "ab", "Ġab", "ĠMr", "æĿ", "±", "äº¬"};

std::vector<speech::Segment> segments_of(const std::vector<int>& tokens) {
  std::vector<TimedToken> timed;
  for (const int token : tokens) {
    const int start = 10 * static_cast<int>(timed.size());
    timed.push_back({.token = token, .start = start, .end = start + 10});
  }
  return to_segments(timed, Tokenizer(few_spellings), std::vector<bool>(window_positions, true));
}

TEST(Tokenizer, MergesInOrderAndKeepsTheEnd) {
  const Tokenizer tokenizer(few_spellings);
  EXPECT_THAT(tokenizer.encode("ab ab.ba", 9), ElementsAre(4, 5, 3, 1, 0));
  EXPECT_THAT(tokenizer.encode("ab ab.ba", 2), ElementsAre(1, 0));
}

TEST(Segments, ACharacterOfSeveralTokensIsOneWordAndHalfOfOneIsDropped) {
  const auto segments = segments_of({7, 8, 9, 7});
  ASSERT_EQ(segments.size(), 1);
  EXPECT_EQ(segments[0].text, "東京");
  ASSERT_EQ(segments[0].words.size(), 2);
  EXPECT_EQ(segments[0].words[1].start, 20 * position_duration);
}

TEST(Segments, ASentenceEndsAtAFullStopButNotAtAShortForm) {
  const auto segments = segments_of({6, 3, 5, 3, 5});
  ASSERT_EQ(segments.size(), 2);
  EXPECT_EQ(segments[0].text, " Mr. ab.");
}

TEST(Search, ALoopNeedsManyTurnsAndManyTokens) {
  std::vector<int> tokens{9, 8};
  for (int turn = 0; turn < 10; ++turn) tokens.insert(tokens.end(), {1, 2, 3});
  EXPECT_EQ(looping_tail(tokens), 0);
  tokens.insert(tokens.end(), {1, 2, 3});
  EXPECT_EQ(looping_tail(tokens), 30);
}

TEST(Vocabulary, SpellingsOfOneSoundAreNear) {
  EXPECT_EQ(sound_distance("Sylvia", "silvia"), 0);
  EXPECT_EQ(sound_distance("Main Hall", "Mainhall"), 0);
  EXPECT_LT(sound_distance("Harold", "Harald"), 0.1);
  EXPECT_GT(sound_distance("fellow", "Americans"), 0.5);
}

TEST(Alignment, EachTokenStartsWhereItsAttentionDoes) {
  const std::vector<int> bounds{0, 12, 20, 45, 60};
  std::vector attention(4, std::vector<float>(60, 0.01F));
  for (int row = 0; row < 4; ++row) {
    std::fill(attention[row].begin() + bounds[row], attention[row].begin() + bounds[row + 1], 1);
  }
  EXPECT_THAT(align(attention, 60), ElementsAre(0, 12, 20, 45));
}

}  // namespace
}  // namespace watchword::whisper
