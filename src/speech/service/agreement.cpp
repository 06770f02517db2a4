#include "speech/service/agreement.hpp"

#include "speech/segments.hpp"

namespace watchword::speech {
namespace {

using namespace std::chrono_literals;

/// A word this old is final even if the guesses differ, since waiting would not help.
constexpr Duration longest_doubt = 2200ms;

/// A word may be cut off unless this much sound follows it.
constexpr Duration least_following = 200ms;

/// The last word waits this long for the next, which settles its punctuation.
constexpr Duration longest_wait_for_next = 1s;

// Of final words, which are decoded again as context. More is more accurate, and dearer.
constexpr Duration least_context = 2500ms;
constexpr Duration most_context = 8s;

// Of those before, which are given as text alone.
constexpr std::size_t most_remembered = 20;
constexpr Duration longest_memory = 8s;

}  // namespace

std::optional<Guidance> Agreement::Plan::prepare(Window& window, Effort effort) const {
  if (from > window.start()) window = window.slice({from, window.end()});
  Guidance guidance{.effort = effort, .expected_language = language};
  for (const Word& word : earlier) {
    if (window.start() - word.end < longest_memory)
      guidance.earlier.insert(guidance.earlier.end(), word.tokens.begin(), word.tokens.end());
  }
  for (const Word& word : said) {
    if (word.middle() < window.start()) continue;
    guidance.said.insert(guidance.said.end(), word.tokens.begin(), word.tokens.end());
    guidance.said_until = word.end;
  }
  guidance.language_may_change = guidance.said.empty() && window.voiced() >= least_language_evidence;
  if (window.end() - std::max(guidance.said_until, window.start()) < least_following) return std::nullopt;
  return guidance;
}

std::vector<Segment> Agreement::take_guess(const Window& window, Passage& guess) {
  drop_stray_start(guess);
  const std::vector<Word> words = words_of(guess.segments);
  std::size_t count = 0;
  for (; knows_language(window, guess) && count < words.size(); ++count) {
    const Duration age = window.end() - words[count].end;
    // In order, or a word that one guess leaves out would be lost.
    const bool agreed = count < guessed_.size() && is_same_word(guessed_[count], words[count]);
    if (count + 1 == words.size() && (!agreed || age < longest_wait_for_next)) break;
    if (age < least_following || (!agreed && age < longest_doubt)) break;
  }
  guessed_.assign(words.begin() + count, words.end());
  if (count == 0) return {};
  plan_.language = guess.language;
  plan_.said.insert(plan_.said.end(), words.begin(), words.begin() + count);
  forget_old_words();
  return take_words(guess.segments, count);
}

bool Agreement::knows_language(const Window& window, const Passage& guess) const {
  return !plan_.said.empty() || window.voiced() >= least_language_evidence ||
         odds_of(guess.odds, guess.language) >= (guess.language == plan_.language ? 0.3F : 0.9F);
}

void Agreement::end_utterance(const Window& window, Passage& passage) {
  drop_stray_start(passage);
  if (!passage.segments.empty() && window.voiced() >= least_language_evidence)
    plan_.language = passage.segments.back().language;
  // A full window is cut at an earlier pause, so some final words may belong to the next.
  const auto later = std::ranges::find_if(plan_.said, [&](const Word& word) { return word.middle() >= window.end(); });
  remember({plan_.said.begin(), later});
  remember(words_of(passage.segments));
  plan_.said.erase(plan_.said.begin(), later);
  guessed_.clear();
}

/// The rest of a word that is final already, such as a mark or an ending.
void Agreement::drop_stray_start(Passage& passage) const {
  if (plan_.said.empty() || passage.segments.empty()) return;
  Segment& first = passage.segments.front();
  std::string& text = first.words.front().text;
  if (text.starts_with(' ') || static_cast<unsigned char>(text.front()) >= 0x80) return;
  // A mark with no word before it is joined to the word after it, which must stay.
  if (const auto space = text.find(' '); space != std::string::npos) {
    text.erase(0, space);
    first = with_words(first, first.words);
  } else if (plan_.said.back().text.starts_with(' ') && plan_.said.size() > 1) {
    take_words(passage.segments, 1);
  }
}

/// Cuts at the likeliest start of a phrase.
void Agreement::forget_old_words() {
  std::vector<Word>& said = plan_.said;
  if (said.back().end - said.front().start <= most_context) return;
  std::size_t cut = 0;
  Duration best = Duration::min();
  for (std::size_t at = 1; at < said.size(); ++at) {
    const Duration kept = said.back().end - said[at].start;
    if (kept < least_context && cut > 0) break;
    const Word& before = said[at - 1];
    const Duration merit = said[at].start - before.end +
                           (ends_sentence(before.text)   ? 400ms
                            : before.text.ends_with(',') ? 150ms
                                                         : 0ms) -
                           kept / 20;
    if (merit > best) std::tie(best, cut) = std::pair(merit, at);
  }
  if (cut == 0) return;
  plan_.from = std::max((said[cut - 1].end + said[cut].start) / 2, said[cut].start - 300ms);
  remember(std::span(said).first(cut));
  said.erase(said.begin(), said.begin() + cut);
}

void Agreement::remember(std::span<const Word> words) {
  std::vector<Word>& earlier = plan_.earlier;
  earlier.insert(earlier.end(), words.begin(), words.end());
  earlier.erase(earlier.begin(), earlier.end() - std::min(earlier.size(), most_remembered));
}

}  // namespace watchword::speech
