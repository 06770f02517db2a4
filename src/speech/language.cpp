#include "speech/language.hpp"

#include <algorithm>

namespace watchword::speech {

float odds_of(const LanguageOdds& odds, const std::string& code) {
  const auto found = odds.find(code);
  return found == odds.end() ? 0 : found->second;
}

std::string choose_language(const LanguageOdds& odds, const std::string& expected) {
  if (odds.empty()) return expected;
  const auto& [best, its_odds] = *std::ranges::max_element(odds, {}, &LanguageOdds::value_type::second);
  return expected.empty() || (its_odds >= 0.7F && odds_of(odds, expected) < 0.03F) ? best : expected;
}

}  // namespace watchword::speech
