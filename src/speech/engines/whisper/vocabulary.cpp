#include "speech/engines/whisper/vocabulary.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "base/words.hpp"

namespace watchword::whisper {
namespace {

constexpr float farthest_sound = 0.4F;
constexpr std::size_t most_candidates = 40;

// What a term may lack in the model's eyes if it sounds the same, and if it differs only in case.
constexpr float fullest_allowance = 11;
constexpr float case_allowance = 2;

bool is_vowel(char32_t code) { return std::u32string_view(U"aeiou").contains(code); }

/// The letters, with one spelling for each sound, roughly.
std::u32string sounds_of(std::string_view text) {
  std::string letters;
  for (const std::string& word : folded_words(text)) letters += word;
  const std::u32string given = code_points(letters);
  std::u32string sounds;
  for (std::size_t at = 0; at < given.size(); ++at) {
    char32_t code = given[at];
    const char32_t next = at + 1 < given.size() ? given[at + 1] : 0;
    if (code == 'p' && next == 'h') code = 'f';
    if (code == 'c') code = next == 'e' || next == 'i' || next == 'y' ? 's' : 'k';
    if (const auto alike = std::u32string_view(U"qzyw").find(code); alike != std::u32string_view::npos)
      code = U"ksiu"[alike];
    const bool is_silent = (code == 'h' && at > 0) || (code == 'e' && next == 0 && at > 2);
    if (!is_silent && !(sounds.ends_with(code) && code < 0x80)) sounds += code;
  }
  return sounds;
}

float change_cost(char32_t from, char32_t to) {
  if (from == to) return 0;
  if (from > 0x80 && to > 0x80) return 0.75F;
  const auto is_group = [&](std::u32string_view group) { return group.contains(from) && group.contains(to); };
  return is_group(U"aeiou") ? 0.4F
         : std::ranges::any_of(std::array{U"bp", U"dt", U"gk", U"gj", U"fvb", U"mn", U"lr", U"uv", U"sx"}, is_group)
             ? 0.5F
             : 1;
}

float distance_of(const std::u32string& first, const std::u32string& second) {
  const auto drop_cost = [](char32_t code) { return is_vowel(code) ? 0.5F : 1; };
  std::vector<float> row(second.size() + 1);
  for (std::size_t at = 0; at < second.size(); ++at) row[at + 1] = row[at] + drop_cost(second[at]);
  for (const char32_t code : first) {
    float diagonal = std::exchange(row[0], row[0] + drop_cost(code));
    for (std::size_t at = 0; at < second.size(); ++at) {
      const float best = std::min(
          {diagonal + change_cost(code, second[at]), row[at + 1] + drop_cost(code), row[at] + drop_cost(second[at])});
      diagonal = std::exchange(row[at + 1], best);
    }
  }
  return row.back() / static_cast<float>(std::max({first.size(), second.size(), std::size_t{1}}));
}

/// Most pairs can be told apart by which letters they have, which is far quicker.
bool may_be_near(const std::u32string& first, const std::u32string& second) {
  const auto [shorter, longer] = std::minmax({first.size(), second.size()});
  const auto shared =
      std::ranges::count_if(first, [&](char32_t code) { return is_vowel(code) || second.contains(code); });
  return 3 * shorter >= 2 * longer - 1 && 2 * shared >= std::ssize(first);
}

}  // namespace

float sound_distance(std::string_view first, std::string_view second) {
  return distance_of(sounds_of(first), sounds_of(second));
}

Vocabulary::Vocabulary(std::span<const std::string> terms, const Tokenizer& tokenizer) : tokenizer_(tokenizer) {
  for (const std::string& term : terms) {
    if (std::u32string sounds = sounds_of(term); !sounds.empty()) {
      longest_ = std::max(longest_, sounds.size());
      terms_.push_back({std::string(trim(term)), std::move(sounds)});
    }
  }
}

bool Vocabulary::begins_word(std::span<const int> tokens, std::size_t at) const {
  if (at == 0 || at == tokens.size()) return true;
  const std::string& bytes = tokenizer_.bytes(tokens[at]);
  const char32_t first = first_character(bytes).code;
  // A token may hold only the first bytes of a character.
  return first == ' ' || is_punctuation(first) || is_unspaced(first) ||
         (first == 0 && !bytes.empty() && static_cast<unsigned char>(bytes[0]) >= 0xE0);
}

std::vector<Vocabulary::Candidate> Vocabulary::candidates(std::span<const int> tokens) const {
  std::vector<Candidate> found;
  std::vector<std::pair<std::size_t, std::size_t>> right;
  for (std::size_t first = 0; first < tokens.size() && !terms_.empty(); ++first) {
    if (!begins_word(tokens, first) || is_punctuation(first_character(trim(tokenizer_.bytes(tokens[first]))).code))
      continue;
    std::string text;
    for (std::size_t end = first + 1; end <= tokens.size(); ++end) {
      const std::string& last = tokenizer_.bytes(tokens[end - 1]);
      text += last;
      if (!begins_word(tokens, end)) continue;
      const std::u32string sounds = sounds_of(text);
      if (sounds.size() > 3 * longest_ / 2 + 1) break;
      for (const Term& term : terms_) {
        if (text.contains(',') && !term.text.contains(',')) continue;
        const std::string_view said = trim(text);
        if (said.size() == term.text.size() && said.substr(1) == term.text.substr(1) &&
            (said[0] == term.text[0] || said[0] + 32 == term.text[0]))
          right.emplace_back(first, end);
        if (sounds.empty() || !may_be_near(sounds, term.sounds) ||
            is_punctuation(first_character(last).code) != is_punctuation(term.text.back()))
          continue;
        const float distance = distance_of(sounds, term.sounds);
        if (distance > farthest_sound) continue;
        // A short term is like many words by chance.
        const float length =
            std::min(1.0F, static_cast<float>(sounds.front() < 0x80 ? term.sounds.size() : term.text.size()) / 6);
        const float allowance = to_lower(said) == to_lower(term.text)
                                    ? case_allowance
                                    : fullest_allowance * length * (1 - distance / farthest_sound * 0.7F);
        found.push_back({first, end, tokenizer_.encode((text.starts_with(' ') ? " " : "") + term.text, 64), allowance});
      }
    }
  }
  std::erase_if(found, [&](const Candidate& each) {
    return std::ranges::any_of(right, [&](const auto& span) {
      // A longer term may still hold a shorter one.
      const bool holds =
          each.first <= span.first && span.second <= each.end && each.tokens.size() > span.second - span.first;
      return each.first < span.second && span.first < each.end && !(holds && each.allowance > fullest_allowance * 0.7F);
    });
  });
  std::ranges::stable_sort(found, std::greater(), &Candidate::allowance);
  found.resize(std::min(found.size(), most_candidates));
  std::ranges::stable_sort(found, std::greater(), &Candidate::first);
  return found;
}

}  // namespace watchword::whisper
