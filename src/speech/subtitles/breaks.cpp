#include "speech/subtitles/breaks.hpp"

#include "base/text.hpp"
#include "base/words.hpp"
#include "speech/segments.hpp"

namespace watchword::speech {
namespace {

// In English, German, Spanish, French, Portuguese and Italian. Other languages go by marks and pauses.
constexpr std::string_view articles =
    " a an the my your his our their its mr mrs dr der die das den dem des ein eine einen einem einer el la los las un "
    "una su le les une du o os um uma il gli ";
constexpr std::string_view prepositions =
    " of to in on at for with from by into about through over under after before between von zu mit auf für im bei "
    "nach "
    "aus de del en con por para à dans avec pour sur em com do da di per ";
constexpr std::string_view conjunctions =
    " and but or because that which who when where while if so although until unless und aber oder dass weil wenn y "
    "pero "
    "que porque cuando et mais ou qui e mas quando che ma ";

bool is_listed(std::string_view list, const std::string& word) {
  return list.contains(" " + to_lower(trim(word)) + " ");
}

bool is_wide(char32_t code) {
  return (code >= 0x2E80 && code <= 0xD7A3) || (code >= 0xFF01 && code <= 0xFF60) ||
         (code >= 0x20000 && code <= 0x3FFFF);
}

bool is_hiragana(char32_t code) { return code >= 0x3041 && code <= 0x309F; }

/// Without spaces, only a particle shows that a word has ended.
double unspaced_break_cost(char32_t last, char32_t first) {
  if (is_hiragana(first)) return 10;
  return is_hiragana(last) || std::u32string_view(U"的了着吗呢").contains(last) ? 3 : 7;
}

}  // namespace

TextSize size_of(std::string_view text) {
  // Broadcasters allow 16 such characters where they allow 42 Latin ones, and 9 a second for 20.
  TextSize size;
  for (const char32_t code : code_points(text)) {
    size.width += is_wide(code) ? 42.0 / 16 : 1;
    size.reading += is_wide(code) ? 20.0 / 9 : 1;
  }
  return size;
}

double break_cost(const Word& before, const Word& after) {
  const std::u32string left = code_points(before.text);
  const std::u32string right = code_points(after.text);
  if (left.empty() || right.empty() || ends_sentence(before.text)) return 0;
  if (std::u32string_view(U",;:，、；：،—").contains(left.back())) return 1;
  double cost = 5;
  if (right.front() != ' ') {
    cost = unspaced_break_cost(left.back(), right.front());
  } else if (is_listed(articles, before.text)) {
    cost = 11;
  } else if (is_listed(prepositions, before.text) || is_listed(conjunctions, before.text)) {
    cost = 8;
  } else if (is_listed(conjunctions, after.text)) {
    cost = 2;
  } else if (is_listed(prepositions, after.text)) {
    cost = 3;
  }
  return cost / (1 + 3 * std::max(0.0, to_seconds(after.start - before.end)));
}

}  // namespace watchword::speech
