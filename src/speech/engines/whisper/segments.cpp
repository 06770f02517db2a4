#include "speech/engines/whisper/segments.hpp"

#include <algorithm>
#include <cmath>

#include "base/text.hpp"
#include "speech/engines/whisper/features.hpp"

namespace watchword::whisper {
namespace {

constexpr int pause_positions = 12;  // Longer than the hush inside a word.
constexpr Duration longest_segment = std::chrono::seconds(8);
constexpr Duration segment_pause = std::chrono::milliseconds(1500);

struct Spoken {
  speech::Word word;
  std::span<const TimedToken> tokens;
};

/// Thai, Lao, Burmese, Khmer, kana and Chinese characters, which have no spaces between their words.
bool is_unspaced(char32_t code) {
  return (code >= 0xE00 && code <= 0xEFF) || (code >= 0x1000 && code <= 0x109F) || (code >= 0x1780 && code <= 0x17FF) ||
         (code >= 0x3040 && code <= 0x9FFF) || (code >= 0x20000 && code <= 0x3FFFF);
}

bool is_opening(char32_t code) { return std::u32string_view(U"「『（《【“¿¡").contains(code); }

/// Marks that only lengthen or colour the character before them.
bool is_dependent(char32_t code) {
  return std::u32string_view(U"ーゃゅょっャュョッァィゥェォ").contains(code) || (code >= 0xE30 && code <= 0xE3A) ||
         (code >= 0xE47 && code <= 0xE4E);
}

char32_t last_character(std::string_view text) {
  char32_t code = 0;
  for (Character next; (next = first_character(text)).length > 0; text.remove_prefix(next.length)) code = next.code;
  return code;
}

bool has_letters(std::string_view text) {
  for (Character next; (next = first_character(text)).length > 0; text.remove_prefix(next.length)) {
    if (next.code > ' ' && !is_punctuation(next.code)) return true;
  }
  return false;
}

bool starts_word(std::string_view before, std::string_view text) {
  if (text.empty() || !has_letters(before)) return false;
  const char32_t first = first_character(text).code;
  const char32_t last = last_character(before);
  if (first == ' ') return !std::u32string_view(U"!?:;»").contains(first_character(text.substr(1)).code);
  if (is_opening(first)) return true;
  if (is_punctuation(first) || is_dependent(first) || is_opening(last)) return false;
  return is_unspaced(first) || is_unspaced(last) || (last >= U'、' && is_punctuation(last));
}

bool is_continuation(const std::string& bytes) {
  return !bytes.empty() && (static_cast<unsigned char>(bytes.front()) & 0xC0U) == 0x80U;
}

/// The alignment leaves no gaps, so a pause lands in a word. This keeps the word's longest stretch of sound.
std::pair<int, int> sounding_part(int start, int end, const std::vector<bool>& loud) {
  std::pair best{start, start};
  std::pair stretch{start, start};
  for (int at = start; at < end; ++at) {
    if (!loud[at]) continue;
    if (at - stretch.second >= pause_positions) stretch.first = at;
    stretch.second = at + 1;
    if (stretch.second - stretch.first > best.second - best.first) best = stretch;
  }
  if (best.first == best.second) return {start, end};
  return {best.first, end - best.second < pause_positions ? end : best.second};
}

/// After a mark, a pause is likelier before a word than after it. Then the sound before the pause is not the word's.
int skip_to_first_pause(int start, int end, const std::vector<bool>& loud) {
  for (int at = start, quiet = 0; at < end; ++at) {
    if (loud[at] && quiet >= pause_positions) return at;
    quiet = loud[at] ? 0 : quiet + 1;
  }
  return start;
}

std::vector<Spoken> to_words(std::span<const TimedToken> tokens, const Tokenizer& tokenizer,
                             const std::vector<bool>& loud) {
  std::vector<Spoken> words;
  for (auto next = tokens.begin(); next != tokens.end();) {
    const auto first = next;
    std::string bytes = tokenizer.bytes(next->token);
    for (++next; next != tokens.end() && is_continuation(tokenizer.bytes(next->token)); ++next) {
      bytes += tokenizer.bytes(next->token);
    }
    const std::string text = whole_characters(bytes);
    if (words.empty() || starts_word(words.back().word.text, text)) words.push_back({.tokens = {first, next}});
    words.back().word.text += text;
    words.back().tokens = {words.back().tokens.data(), std::to_address(next)};
  }
  bool after_mark = false;
  for (auto& [word, own] : words) {
    const bool has_mark = is_punctuation(last_character(word.text));
    int from = own.front().start;
    if (std::exchange(after_mark, has_mark) && !has_mark) from = skip_to_first_pause(from, own.back().end, loud);
    const auto [start, end] = sounding_part(from, own.back().end, loud);
    word.start = start * position_duration;
    word.end = end * position_duration;
    for (const TimedToken& token : own) word.probability += std::exp(token.log_probability);
    word.probability /= static_cast<float>(own.size());
  }
  return words;
}

bool ends_sentence(std::string_view word) {
  while (word.ends_with('"') || word.ends_with(')')) word.remove_suffix(1);
  const std::string_view bare = trim(word);
  // Such as "Mr." or an initial.
  const bool is_short_form = bare.size() <= 4 && bare.ends_with('.') && bare.front() >= 'A' && bare.front() <= 'Z' &&
                             (bare.size() == 2 || bare.find_first_of("aeiouy") == std::string_view::npos);
  return !is_short_form && std::u32string_view(U".?!。？！؟।").contains(last_character(bare));
}

/// Cuts what is too long at its best place: a pause or a comma, near the middle.
void add_sentence(std::span<const Spoken> words, std::vector<speech::Segment>& segments) {
  const Duration start = words.front().word.start;
  const Duration end = words.back().word.end;
  if (words.size() > 1 && end - start > longest_segment) {
    const auto merit = [&](std::size_t at) {
      const speech::Word& before = words[at - 1].word;
      return to_seconds(words[at].word.start - before.end) + (is_punctuation(last_character(before.text)) ? 0.5 : 0) -
             2 * std::abs(to_seconds(before.end - start) / to_seconds(end - start) - 0.5);
    };
    std::size_t cut = 1;
    for (std::size_t at = 2; at < words.size(); ++at) cut = merit(at) > merit(cut) ? at : cut;
    add_sentence(words.first(cut), segments);
    add_sentence(words.subspan(cut), segments);
    return;
  }
  speech::Segment segment{.start = start, .end = end};
  for (const auto& [word, tokens] : words) {
    segment.text += word.text;
    segment.words.push_back(word);
    for (const TimedToken& token : tokens) segment.tokens.push_back(token.token);
  }
  if (has_letters(segment.text)) segments.push_back(std::move(segment));
}

}  // namespace

std::vector<speech::Segment> to_segments(std::span<const TimedToken> tokens, const Tokenizer& tokenizer,
                                         const std::vector<bool>& loud) {
  const std::vector<Spoken> words = to_words(tokens, tokenizer, loud);
  std::vector<speech::Segment> segments;
  std::size_t first = 0;
  for (std::size_t next = 1; next <= words.size(); ++next) {
    const speech::Word& word = words[next - 1].word;
    if (next < words.size()) {
      const bool is_break = ends_sentence(word.text) || words[next].word.start - word.end >= segment_pause;
      // A subtitle needs some time on the screen.
      if (!is_break || word.end == words[first].word.start || words[next].word.start == words.back().word.end) continue;
    }
    add_sentence(std::span(words).subspan(first, next - first), segments);
    first = next;
  }
  return segments;
}

}  // namespace watchword::whisper
