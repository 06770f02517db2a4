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

TEST(Agreement, WordsAreFinalOnceTwoGuessesAgreeAndLaterOnesGoOnFromThem) {
  Agreement agreement;
  const auto guess = [&](Duration length, const std::vector<Word>& words) {
    Passage passage{"en", {{"en", 1}}, {with_words({}, words)}};
    return plain_text(agreement.take_guess(window_of(length), passage));
  };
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
