#include "store/search.hpp"

#include <ranges>

namespace watchword::store {
namespace {

/// A word is indexed by its first letters, so that one of at least this many finds its longer forms too.
constexpr std::size_t term_letters = 4;
constexpr std::size_t longest_search = 300;

/// A term with this many events counts as common, however many more it has.
constexpr std::int64_t common_count = 10'000;
constexpr std::size_t most_terms_weighed = 8;

std::string spaced(std::span<const std::string> words) {
  std::string text = " ";
  for (const std::string& word : words) text.append(word).push_back(' ');
  return text;
}

std::set<std::string> word_terms(std::string_view folded) {
  std::set<std::string> terms;
  std::string previous;
  for (const auto word : std::views::split(folded, ' ')) {
    if (word.empty()) continue;
    const std::string_view term = first_characters(std::string_view(word), term_letters);
    terms.emplace(term);
    if (!previous.empty()) terms.insert(previous.append(" ").append(term));
    previous = term;
  }
  return terms;
}

/// No folded word has punctuation, so this is never a word's term.
std::string camera_term(std::string_view camera) { return formatted("@{}", camera); }

/// Phones type curly quotes.
std::string with_plain_quotes(std::string text) {
  for (const std::string_view quote : {"“", "”", "„", "«", "»"}) {
    for (auto at = text.find(quote); at != std::string::npos; at = text.find(quote))
      text.replace(at, quote.size(), "\"");
  }
  return text;
}

}  // namespace

std::string folded_text(std::string_view text) { return spaced(folded_words(text)); }

std::set<std::string> terms_of(std::string_view camera, std::string_view folded) {
  auto terms = word_terms(folded);
  if (!terms.empty()) terms.insert(camera_term(camera));
  return terms;
}

Result<Search> Search::parse(std::string_view typed) {
  if (first_characters(typed, longest_search) != typed) {
    return std::unexpected(Error{Fault::invalid, formatted("q may have {} characters at most", longest_search), "q"});
  }
  Search search;
  bool quoted = true;
  for (const std::string text = with_plain_quotes(std::string(typed)); const auto part : std::views::split(text, '"')) {
    quoted = !quoted;
    if (quoted) {
      search.add(std::string_view(part), true);
    } else {
      for (const auto token : std::views::split(part, ' ')) search.add(std::string_view(token), false);
    }
  }
  return search;
}

void Search::add(std::string_view text, bool quoted) {
  Phrase phrase{folded_words(text)};
  if (phrase.words.empty()) return;
  phrase.open_ended = !quoted && first_characters(phrase.words.back(), term_letters - 1) != phrase.words.back();
  phrases_.push_back(std::move(phrase));
}

std::string Search::rarest_term(Transaction& sql, std::string_view camera) const {
  std::set<std::string> terms;
  for (const Phrase& phrase : phrases_) terms.merge(word_terms(spaced(phrase.words)));
  if (terms.empty()) return "";
  std::vector<std::string> candidates(terms.begin(), terms.end());
  std::ranges::stable_sort(candidates, std::greater(), &std::string::size);
  candidates.resize(std::min(candidates.size(), most_terms_weighed));
  if (!camera.empty()) candidates.push_back(camera_term(camera));

  std::string rarest = candidates.front();
  if (candidates.size() == 1) return rarest;
  std::int64_t fewest = common_count;
  for (const std::string& term : candidates) {
    const auto count =
        sql.value("SELECT count(*) FROM (SELECT 1 FROM terms WHERE term = $1 LIMIT $2) AS found", {term, fewest})
            .integer();
    if (count < fewest) std::tie(fewest, rarest) = std::pair(count, term);
  }
  return rarest;
}

void Search::narrow(Statement& statement) const {
  for (const Phrase& phrase : phrases_) {
    // Folded words hold no punctuation, so nothing in them is special to LIKE.
    std::string pattern = "%" + spaced(phrase.words);
    if (phrase.open_ended) pattern.pop_back();
    statement.sql += " AND e.folded LIKE " + statement.bind(pattern + "%");
  }
}

UtcTime Search::first_match(const events::Event& event) const {
  std::vector<std::string> said;
  std::vector<UtcTime> times;
  for (const events::SpokenWord& word : event.words) {
    std::ranges::move(folded_words(word.text), std::back_inserter(said));
    times.resize(said.size(), event.time + word.start);
  }
  std::optional<UtcTime> first;
  for (const Phrase& phrase : phrases_) {
    if (const auto at = phrase.find_in(said)) first = std::min(first.value_or(UtcTime::max()), times[*at]);
  }
  return first.value_or(event.time);
}

}  // namespace watchword::store
