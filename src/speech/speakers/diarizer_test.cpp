#include "speech/speakers/diarizer.hpp"

#include <gmock/gmock.h>

#include <random>

#include "speech/segments.hpp"

namespace watchword::speech {
namespace {

using namespace std::chrono_literals;

/// Each person has a direction, and each piece strays from it.
VoicePiece piece_by(int person, Duration start, std::mt19937& chance) {
  Voiceprint print(24);
  for (float& value : print) value = std::normal_distribution(0.0F, 0.1F)(chance);
  print[person] += 0.85F;
  return {{start, start + 2s}, {}, VoiceCluster(print, 2)};
}

Segment word_at(Duration start) {
  const Word word{start, start + 1s, " word"};
  return with_words({}, {&word, 1});
}

TEST(Diarizer, LabelsHoldThroughMorePiecesThanItKeeps) {
  std::mt19937 chance(1);
  Diarizer diarizer;
  LiveDiarizer live(0);
  Transcript transcript;
  std::vector<std::string> names;
  for (std::size_t at = 0; at < Diarizer::most_clusters + 150; ++at) {
    // The fourth speaks only at the start and at the end.
    const int person = at < 4                               ? static_cast<int>(at)
                       : at > Diarizer::most_clusters + 145 ? 3
                                                            : static_cast<int>(chance() % 3);
    const VoicePiece piece = piece_by(person, 3s * static_cast<int>(at), chance);
    diarizer.add(piece);
    transcript.segments.push_back(word_at(piece.span.start));
    names.emplace_back(1, static_cast<char>('A' + person));
    EXPECT_EQ(live.label({&transcript.segments.back(), 1}, {&piece, 1}).at(0).speaker, names.back());
  }
  Transcript as_two = transcript;
  diarizer.label(transcript, 0, {});
  for (std::size_t at = 0; at < names.size(); ++at) EXPECT_EQ(transcript.segments.at(at).speaker, names[at]);
  diarizer.label(as_two, 2, {});
  EXPECT_THAT(as_two.turns, ::testing::Each(::testing::Field(&SpeakerTurn::speaker, ::testing::AnyOf("A", "B"))));
}

TEST(Diarizer, ASegmentIsSplitWhereTheSpeakerChanges) {
  std::mt19937 chance(1);
  Diarizer diarizer;
  diarizer.add(piece_by(0, 0s, chance));
  diarizer.add(piece_by(1, 2s, chance));
  const std::vector<Word> words{{0s, 1s, " Is"}, {1s, 2s, " it"}, {2s, 4s, " yes"}};
  Transcript transcript{.segments = {with_words({}, words)}};
  const KnownVoice known{"A", *piece_by(1, 0s, chance).voice};
  diarizer.label(transcript, 0, {&known, 1});
  ASSERT_EQ(transcript.segments.size(), 2);
  EXPECT_EQ(transcript.segments[0].speaker + transcript.segments[0].text, "B Is it");
  EXPECT_EQ(transcript.segments[1].speaker + transcript.segments[1].text, "A yes");
}

}  // namespace
}  // namespace watchword::speech
