#include "speech/segments.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "base/words.hpp"

namespace watchword::speech {

Segment with_words(const Segment& segment, std::span<const Word> words) {
  Segment part = segment;
  part.words.assign(words.begin(), words.end());
  part.start = words.front().start;
  part.end = words.back().end;
  part.text.clear();
  for (const Word& word : words) part.text += word.text;
  return part;
}

std::vector<Word> words_of(std::span<const Segment> segments) {
  std::vector<Word> words;
  for (const Segment& segment : segments) words.insert(words.end(), segment.words.begin(), segment.words.end());
  return words;
}

std::vector<Segment> take_words(std::vector<Segment>& segments, std::size_t count) {
  std::vector<Segment> taken;
  auto next = segments.begin();
  for (; next != segments.end() && next->words.size() <= count; ++next) {
    count -= next->words.size();
    taken.push_back(std::move(*next));
  }
  if (next != segments.end() && count > 0) {
    taken.push_back(with_words(*next, std::span(next->words).first(count)));
    *next = with_words(*next, std::span(next->words).subspan(count));
  }
  segments.erase(segments.begin(), next);
  return taken;
}

std::vector<Segment> take_before(std::vector<Segment>& segments, Duration time) {
  const std::vector<Word> words = words_of(segments);
  const auto first_after = std::ranges::find_if(words, [&](const Word& word) { return word.middle() >= time; });
  return take_words(segments, first_after - words.begin());
}

void append_segments(std::vector<Segment>& segments, std::vector<Segment> more, bool continues) {
  constexpr Duration longest_pause = std::chrono::milliseconds(1500);
  auto next = more.begin();
  if (continues && !segments.empty() && next != more.end()) {
    Segment& last = segments.back();
    if (!ends_sentence(last.text) && next->start - last.end < longest_pause && next->speaker == last.speaker &&
        next->language == last.language) {
      last.end = next->end;
      last.text += next->text;
      std::ranges::move(next->words, std::back_inserter(last.words));
      ++next;
    }
  }
  std::move(next, more.end(), std::back_inserter(segments));
}

bool is_same_word(const Word& first, const Word& second) {
  return folded_words(first.text) == folded_words(second.text);
}

bool ends_sentence(std::string_view text) {
  while (text.ends_with('"') || text.ends_with(')')) text.remove_suffix(1);
  text = trim(text);
  const std::string_view word = text.substr(text.rfind(' ') + 1);
  // Such as "Mr." or an initial.
  const bool is_short_form = word.size() <= 4 && word.ends_with('.') && word.front() >= 'A' && word.front() <= 'Z' &&
                             (word.size() == 2 || word.find_first_of("aeiouy") == std::string_view::npos);
  const std::u32string letters = code_points(word);
  return !is_short_form && !letters.empty() && std::u32string_view(U".?!。？！؟।").contains(letters.back());
}

}  // namespace watchword::speech
