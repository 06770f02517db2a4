#include "speech/subtitles/formats.hpp"

#include <gtest/gtest.h>

#include "speech/service/request.hpp"

namespace watchword::speech {
namespace {

using namespace std::chrono_literals;

const std::vector<Segment> awkward_segments{{.start = 1500ms, .end = 1500ms, .text = " a <b> &\n\nc --> d"},
                                            {.start = 2s, .end = 3s, .text = " \t"},
                                            {.start = 100h + 59'999'600us, .end = 101h, .text = "東京"}};

TEST(Formats, NoTextCanBreakACue) {
  EXPECT_EQ(srt_text(awkward_segments),
            "1\n00:00:01,500 --> 00:00:02,334\na <b> & c --› d\n\n2\n100:01:00,000 --> 100:01:07,000\n東京\n\n");
  EXPECT_EQ(vtt_text(std::span(awkward_segments).first(2)),
            "WEBVTT\n\n00:00:01.500 --> 00:00:02.334\na &lt;b&gt; &amp; c --&gt; d\n\n");
  EXPECT_EQ(plain_text(awkward_segments), "a <b> & c --> d 東京");
}

TEST(Request, ALanguageIsFoundHoweverItIsWritten) {
  const std::vector<Language> known{{"de", "german"}, {"no", "norwegian"}};
  for (const char* given : {"de", "DE", "de-AT", "de_CH", " German "}) EXPECT_EQ(language_code(given, known), "de");
  EXPECT_EQ(language_code("nb-NO", known), "no");
  EXPECT_EQ(language_code("auto", known), "");
  EXPECT_EQ(language_code("xx", known).error().param, "language");
}

}  // namespace
}  // namespace watchword::speech
