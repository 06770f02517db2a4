#include "camera/audio/speech_events.hpp"

#include <gmock/gmock.h>

#include <ranges>

#include "media/pcm_format.hpp"

namespace watchword::audio {
namespace {

using namespace std::chrono_literals;
using ::testing::ElementsAre;
using ::testing::FieldsAre;

/// A word each second.
std::vector<speech::Word> spoken(std::string_view text, Duration start) {
  std::vector<speech::Word> words;
  for (const auto word : std::views::split(text, ' ')) {
    words.push_back({start, start + 1s, " " + std::string(word.begin(), word.end())});
    start += 1s;
  }
  return words;
}

TEST(Spotter, FindsWholeWordsWhateverTheirCaseAndPunctuation) {
  const std::vector<std::string> watchwords{"help", "HELP!", "open the gate", "помогите", "开门"};
  EXPECT_THAT(Spotter().hear(spoken("Helpful: Open, the GATE! Help. Помогите! 请开 门", 0s), watchwords),
              ElementsAre(FieldsAre("open the gate", 1s, 4s), FieldsAre("help", 4s, 5s), FieldsAre("помогите", 5s, 6s),
                          FieldsAre("开门", 6s, 8s)));
}

TEST(Spotter, APhraseRunsOverAShortPauseAndFiresOnce) {
  const std::vector<std::string> watchwords{"open the gate"};
  Spotter spotter;
  EXPECT_TRUE(spotter.hear(spoken("open the", 0s), watchwords).empty());
  EXPECT_THAT(spotter.hear(spoken("gate", 3s), watchwords), ElementsAre(FieldsAre("open the gate", 0s, 4s)));
  EXPECT_TRUE(spotter.hear(spoken("open the", 5s), watchwords).empty());
  EXPECT_TRUE(spotter.hear(spoken("gate", 60s), watchwords).empty());
}

TEST(SpeechEvents, WordsKeepTheirCamerasTimeAcrossAGapInTheSound) {
  const std::vector<float> second(media::speech_rate, 1);
  SoundSplicer splicer;
  for (const auto time : {100s, 101s, 500s, 501s}) splicer.add(second, MediaTime(time));
  const std::vector<float> samples = splicer.take();
  ASSERT_EQ(samples.size(), 5 * second.size());
  EXPECT_EQ(samples[2 * second.size()], 0);

  Spotter spotter;
  const speech::Transcript transcript{.segments = {{.text = " Hello there", .words = spoken("Hello there", 0s)},
                                                   {.text = " ..."},
                                                   {.text = " Oh, help!", .words = spoken("Oh, help!", 3s)}}};
  std::vector<std::pair<std::string, double>> raised;
  auto all = speech_events("gate", transcript.segments, splicer);
  std::ranges::move(watchword_events("gate", transcript.segments, splicer, spotter, std::vector<std::string>{"help"}),
                    std::back_inserter(all));
  raised.reserve(all.size());
  for (const events::Event& event : all) {
    raised.emplace_back(formatted("{} {}", name_of(event.type), event.text), to_seconds(event.media_time));
  }
  EXPECT_THAT(raised, ElementsAre(FieldsAre("speech Hello there", 100), FieldsAre("speech Oh, help!", 500),
                                  FieldsAre("watchword help", 501)));
}

}  // namespace
}  // namespace watchword::audio
