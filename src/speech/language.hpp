#pragma once

#include <map>
#include <string>

#include "base/time.hpp"

namespace watchword::speech {

/// How likely each language is, by its code. They add up to 1, less those that are too unlikely to list.
using LanguageOdds = std::map<std::string, float>;

/// Less speech than this tells nothing against the language that was spoken before.
inline constexpr Duration least_language_evidence = std::chrono::seconds(2);

float odds_of(const LanguageOdds& odds, const std::string& code);

/// Stays with `expected`, which may be empty, unless another language is both likely and far likelier.
std::string choose_language(const LanguageOdds& odds, const std::string& expected);

}  // namespace watchword::speech
