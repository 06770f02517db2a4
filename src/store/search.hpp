#pragma once

#include <set>

#include "base/words.hpp"
#include "events/event.hpp"
#include "store/sql.hpp"

/// Private to this module: full-text search. The index is a plain table, ordered by term and then time. So both
/// databases give the same hits, and the newest hits of a common word are read without sorting the rest.
namespace watchword::store {

/// What an event's `folded` column holds: its words, with a space before and after each.
std::string folded_text(std::string_view text);

/// The terms under which such a text is indexed: each word, each pair of neighbours, and its camera. The last two keep
/// a search for common words, in a rare order or on a quiet camera, from reading every text that has one of them.
std::set<std::string> terms_of(std::string_view camera, std::string_view folded);

/// What a user typed in the search box.
class Search {
 public:
  static Result<Search> parse(std::string_view typed);

  /// Empty when there is no word to look for. An empty `camera` stands for all.
  std::string rarest_term(Transaction& sql, std::string_view camera) const;

  /// Adds the conditions on the event `e`.
  void narrow(Statement& statement) const;

  /// When the first of the words was said, or else the event's time.
  UtcTime first_match(const events::Event& event) const;

 private:
  void add(std::string_view text, bool quoted);

  std::vector<Phrase> phrases_;
};

}  // namespace watchword::store
