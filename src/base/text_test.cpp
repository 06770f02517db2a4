#include "base/text.hpp"

#include <gtest/gtest.h>

#include <vector>

namespace watchword {
namespace {

TEST(Text, LoweringLeavesOtherScriptsAlone) { EXPECT_EQ(to_lower("Gate-É門"), "gate-É門"); }

TEST(Text, TrimRemovesSpaceAtTheEndsOnly) {
  EXPECT_EQ(trim(" \ta b\r\n"), "a b");
  EXPECT_EQ(trim(" \n"), "");
  EXPECT_EQ(trim(""), "");
}

TEST(Text, OnlyWellFormedUtf8Passes) {
  for (const char* text : {"", "gate", "é", "門", "🚪", "\xF4\x8F\xBF\xBF"}) EXPECT_TRUE(is_utf8(text)) << text;
  for (const char* text :
       {"\xE9", "\x80", "\xC0\xAF", "\xE9\x96", "\xE9zz", "\xED\xA0\x80", "\xF4\x90\x80\x80", "\xFF"}) {
    EXPECT_FALSE(is_utf8(text)) << text;
  }
}

TEST(Text, NearestWordFindsSlipsButNotStrangers) {
  const std::vector<std::string> words{"labels", "lines", "url"};
  EXPECT_EQ(nearest_word("lables", words), "labels");
  EXPECT_EQ(nearest_word("URL", words), "url");
  EXPECT_EQ(nearest_word("line", words), "lines");
  EXPECT_EQ(nearest_word("brightness", words), std::nullopt);
}

TEST(Text, Sha256MatchesThePublishedExample) {
  EXPECT_EQ(sha256("abc"), "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
}

}  // namespace
}  // namespace watchword
