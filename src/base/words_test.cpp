#include "base/words.hpp"

#include <gmock/gmock.h>

namespace watchword {
namespace {

using ::testing::ElementsAre;

TEST(Words, CaseAccentsAndPunctuationDoNotCount) {
  EXPECT_THAT(folded_words(" Café, DON'T… Straße ４２!"), ElementsAre("cafe", "don", "t", "strasse", "42"));
  EXPECT_EQ(folded_words("Ёлка ВОРОТА"), folded_words("елка, ворота"));
  EXPECT_NE(folded_words("мой"), folded_words("мои"));
  EXPECT_THAT(folded_words("% _ \xFF"), ElementsAre());
  EXPECT_THAT(folded_words(""), ElementsAre());
}

TEST(Words, EachCharacterOfAScriptWithNoSpacesIsAWord) {
  EXPECT_THAT(folded_words("请开门,ok了"), ElementsAre("请", "开", "门", "ok", "了"));
  EXPECT_NE(folded_words("が"), folded_words("か"));
  EXPECT_EQ(folded_words("がっこう").size(), 4);
}

TEST(Words, APhraseIsWholeWordsInARow) {
  const auto text = folded_words("so open the gates now");
  EXPECT_EQ(Phrase{folded_words("open the")}.find_in(text), 1);
  EXPECT_EQ(Phrase{folded_words("the gate")}.find_in(text), std::nullopt);
  EXPECT_EQ((Phrase{folded_words("the gate"), true}.find_in(text)), 2);
  EXPECT_EQ((Phrase{folded_words("op the"), true}.find_in(text)), std::nullopt);
  EXPECT_EQ(Phrase{}.find_in(text), std::nullopt);
  EXPECT_EQ(first_characters("ворота", 4), "воро");
  EXPECT_EQ(first_characters("да", 4), "да");
}

}  // namespace
}  // namespace watchword
