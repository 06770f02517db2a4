#include "speech/service/passage.hpp"

#include <gmock/gmock.h>

#include "speech/segments.hpp"
#include "speech/service/agreement.hpp"
#include "speech/service/assembler.hpp"
#include "speech/subtitles/formats.hpp"

namespace watchword::speech {
namespace {

using namespace std::chrono_literals;

/// Gives these words, one list for each call, and then none.
class Script final : public Recognizer {
 public:
  explicit Script(std::vector<std::vector<Word>> answers) : answers_(std::move(answers)) {}

  std::span<const Language> languages() const override { return {}; }

  Result<Recognition> recognize(std::span<const float> /*samples*/, const Request& /*request*/,
                                const Guidance& /*guidance*/, std::stop_token /*stop*/) const override {
    Recognition heard{"en", {{"en", 1}}};
    if (calls_ < answers_.size()) heard.segments.push_back(with_words({}, answers_[calls_++]));
    return heard;
  }

 private:
  std::vector<std::vector<Word>> answers_;
  mutable std::size_t calls_ = 0;
};

Window window_of(Duration length, float voice = 1) {
  const std::size_t frames = length / frame_duration;
  return {0, std::vector(frames * frame_samples, 0.1F), std::vector(frames, voice)};
}

TEST(Passage, SpeechThatTheTextSkipsIsDecodedAgainAndWhatStaysIsReported) {
  const Script script({{{0s, 1s, " One", 1}, {3s, 4s, " three", 1}}, {{0s, 100ms, " one", 1}, {100ms, 2s, " two", 1}}});
  const Passage passage = recognize_window(script, window_of(8s), {}, {}, {}).value();
  EXPECT_EQ(plain_text(passage.segments), "One two three");
  ASSERT_EQ(passage.uncovered.size(), 1);
  EXPECT_NEAR(to_seconds(passage.uncovered[0].start), 4.25, 0.05);
  EXPECT_EQ(passage.uncovered[0].end, 8s);
}

TEST(Passage, AChantOverAHumIsDroppedUnlessVoiceDetectionIsOff) {
  const std::vector<Word> chant{{0s, 1s, " Oh,", 0.9F}, {1s, 2s, " oh.", 0.9F}};
  EXPECT_TRUE(recognize_window(Script({chant}), window_of(2s, 0.4F), {}, {}, {})->segments.empty());
  EXPECT_FALSE(
      recognize_window(Script({chant}), window_of(2s, 0.4F), {.voice_threshold = 0}, {}, {})->segments.empty());
}

TEST(Passage, AStockPhraseIsDroppedOverNotesAndKeptOverAVoice) {
  const std::vector<Word> thanks{{0s, 300ms, " Thank", 0.3F}, {300ms, 500ms, " you.", 1}};
  Window window = window_of(3s, 0.35F);
  std::fill_n(window.voice.begin(), 5, 0.7F);
  EXPECT_TRUE(recognize_window(Script({thanks}), window, {}, {}, {})->segments.empty());
  std::fill_n(window.voice.begin(), 5, 0.95F);
  EXPECT_EQ(plain_text(recognize_window(Script({thanks}), window, {}, {}, {})->segments), "Thank you.");
}

TEST(Passage, ATunesMomentsDoNotAddUpToAVoice) {
  const std::vector<Word> thanks{{0s, 300ms, " Thank", 0.3F}, {300ms, 500ms, " you.", 1}};
  Window window = window_of(10s, 0.35F);
  for (std::ptrdiff_t note = 0; note < 8; ++note) std::fill_n(window.voice.begin() + note * 30, 4, 0.95F);
  EXPECT_TRUE(recognize_window(Script({thanks}), window, {}, {}, {})->segments.empty());
  std::fill_n(window.voice.begin(), 10, 0.95F);
  EXPECT_EQ(plain_text(recognize_window(Script({thanks}), window, {}, {}, {})->segments), "Thank you.");
}

TEST(Passage, AClauseIsFoundThoughTheNextWordsWereTimedOnIt) {
  std::vector<Word> both{{0s, 400ms, " she", 1}, {400ms, 1s, " said.", 1}, {1200ms, 1800ms, " Then", 1}};
  for (; both.size() > 1; both.pop_back()) {
    const Script script(
        {{{0s, 1s, " No.", 1}, {1s, 2s, " Then", 1}, {3s, 4s, " go.", 1}}, {{200ms, 800ms, " then", 1}}, both});
    EXPECT_EQ(plain_text(recognize_window(script, window_of(4s), {}, {}, {})->segments), "No. she said. Then go.");
  }
}

TEST(Passage, AGuessThatSkipsASentenceIsMendedToo) {
  const Script script({{{0s, 1s, " One", 1}, {3s, 4s, " three", 1}}, {{200ms, 2s, " two", 1}}});
  EXPECT_EQ(plain_text(recognize_window(script, window_of(4s), {}, {.effort = Effort::quick}, {})->segments),
            "One two three");
}

struct AgreementTest : ::testing::Test {
  /// The words that are final after it.
  std::string guess(Duration length, const std::vector<Word>& words) {
    Passage passage{"en", {{"en", 1}}, {with_words({}, words)}};
    return plain_text(agreement.take_guess(window_of(length), passage));
  }

  Agreement agreement;
};

TEST_F(AgreementTest, AWordThatOneGuessLeavesOutIsNotLost) {
  const Word does{0s, 200ms, " does"};
  const Word negation{200ms, 400ms, " not"};
  const Word tell{400ms, 800ms, " tell"};
  EXPECT_EQ(guess(800ms, {does, negation}), "");
  EXPECT_EQ(guess(1200ms, {negation, tell}), "");
}

TEST_F(AgreementTest, TheWordAfterALateMarkIsKept) {
  const std::vector<Word> start{{0s, 200ms, " a"}, {200ms, 500ms, " pale"}, {500ms, 1s, " powder"}};
  guess(1s, start);
  EXPECT_EQ(guess(1400ms, start), "a pale");
  Passage rest{"en", {}, {with_words({}, std::vector<Word>{{500ms, 1s, ", powdery"}, {1s, 2s, " lichen"}})}};
  agreement.end_utterance(window_of(2s), rest);
  EXPECT_EQ(plain_text(rest.segments), "powdery lichen");
}

TEST_F(AgreementTest, ALastWordIsFinalThoughNoiseGoesOn) {
  const std::vector<Word> cry{{0s, 500ms, " Help!"}};
  EXPECT_EQ(guess(600ms, cry), "");
  EXPECT_EQ(guess(1400ms, cry), "");
  EXPECT_EQ(guess(2200ms, cry), "Help!");
}

TEST_F(AgreementTest, WordsAreFinalOnceTwoGuessesAgreeAndLaterOnesGoOnFromThem) {
  EXPECT_EQ(guess(1500ms, {{0s, 500ms, " open", 1, {1}}, {500ms, 1s, " a", 1, {2}}}), "");
  EXPECT_EQ(guess(2s, {{0s, 500ms, " Open", 1, {3}}, {500ms, 1s, " the", 1, {4}}, {1s, 2s, " gay", 1, {5}}}), "Open");
  Window window = window_of(3s);
  EXPECT_THAT(agreement.plan().prepare(window, Effort::quick)->said, ::testing::ElementsAre(3));
  EXPECT_EQ(guess(3s, {{500ms, 1s, " the", 1, {4}}, {1s, 2s, " gate", 1, {6}}, {2s, 3s, " now", 1, {7}}}), "the");
}

TEST(Assembler, ALanguageNeedsEvidence) {
  const auto part = [](Duration length, const std::string& language) {
    return FilePart{
        {.next_start = Duration::max()}, std::make_shared<Window>(window_of(length)), {language, {{language, 1}}}};
  };
  Assembler assembler("");
  assembler.add(0, part(500ms, "ru"));
  EXPECT_FALSE(assembler.advance() || assembler.has_redo());
  assembler.add(1, part(6s, "en"));
  EXPECT_FALSE(assembler.advance());
  EXPECT_EQ(assembler.take_redo().language, "en");
  assembler.add(0, part(500ms, "en"));
  assembler.add(2, part(3s, "de"));
  while (assembler.advance()) {
  }
  EXPECT_EQ(assembler.done(), 3);
  EXPECT_EQ(assembler.language(), "de");
}

}  // namespace
}  // namespace watchword::speech
