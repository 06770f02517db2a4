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

std::set<std::string> terms_of(std::string_view folded) {
  std::set<std::string> terms;
  for (const auto word : std::views::split(folded, ' ')) {
    if (!word.empty()) terms.emplace(first_characters(std::string_view(word), term_letters));
  }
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

std::string Search::rarest_term(Transaction& sql) const {
  std::set<std::string> terms;
  for (const Phrase& phrase : phrases_) terms.merge(terms_of(spaced(phrase.words)));
  if (terms.size() <= 1) return terms.empty() ? "" : *terms.begin();
  std::vector<std::string> longest(terms.begin(), terms.end());
  std::ranges::stable_sort(longest, std::greater(), &std::string::size);

  std::string rarest = longest.front();
  std::int64_t fewest = common_count;
  for (const std::string& term : longest | std::views::take(most_terms_weighed)) {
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

UtcTime Search::first_match(const Event& event) const {
  std::vector<std::string> said;
  std::vector<UtcTime> times;
  for (const SpokenWord& word : event.words) {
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
