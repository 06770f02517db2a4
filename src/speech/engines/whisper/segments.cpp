#include "speech/engines/whisper/segments.hpp"

#include <algorithm>
#include <cmath>

#include "base/text.hpp"
#include "speech/engines/whisper/features.hpp"
#include "speech/segments.hpp"

namespace watchword::whisper {
namespace {

constexpr int pause_positions = 12;  // Longer than the hush inside a word.
constexpr Duration longest_segment = std::chrono::seconds(8);
constexpr Duration segment_pause = std::chrono::milliseconds(1500);

struct Spoken {
  speech::Word word;
  std::span<const TimedToken> tokens;
};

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

/// How long a word may last, if it is drawled. A digit stands for several letters.
int longest_positions(std::string_view word) {
  return 35 + 4 * static_cast<int>(word.size() + 4 * std::ranges::count_if(
                                                         word, [](char byte) { return byte >= '0' && byte <= '9'; }));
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
    auto [start, end] = sounding_part(from, own.back().end, loud);
    // Speech that the text has skipped lands in a word too.
    if (const int longest = longest_positions(word.text); own.back().end - own.front().start > longest) {
      const int peak = own.front().peak;
      if (end - start > longest || peak < start - pause_positions || peak > end + pause_positions) {
        std::tie(start, end) = sounding_part(std::max(own.front().start, peak - longest / 5),
                                             std::min(own.back().end, peak + longest / 2), loud);
      }
    }
    word.start = start * position_duration;
    word.end = end * position_duration;
    for (const TimedToken& token : own) word.probability += std::exp(token.log_probability);
    for (const TimedToken& token : own) word.tokens.push_back(token.token);
    word.probability /= static_cast<float>(own.size());
  }
  return words;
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
      const bool is_break = speech::ends_sentence(word.text) || words[next].word.start - word.end >= segment_pause;
      // A subtitle needs some time on the screen.
      if (!is_break || word.end == words[first].word.start || words[next].word.start == words.back().word.end) continue;
    }
    add_sentence(std::span(words).subspan(first, next - first), segments);
    first = next;
  }
  return segments;
}

}  // namespace watchword::whisper
