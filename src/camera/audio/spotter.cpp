#include "camera/audio/spotter.hpp"

#include <algorithm>
#include <set>

namespace watchword::audio {
namespace {

constexpr Duration longest_pause = std::chrono::seconds(3);
constexpr std::size_t remembered_words = 64;

}  // namespace

std::vector<Spotter::Hit> Spotter::hear(std::span<const speech::Word> words, std::span<const std::string> watchwords) {
  if (words.empty()) return {};
  const bool runs_on = !spans_.empty() && words.front().start - spans_.back().end <= longest_pause;
  const std::size_t kept = runs_on ? std::min(said_.size(), remembered_words) : 0;
  said_.erase(said_.begin(), said_.end() - static_cast<std::ptrdiff_t>(kept));
  spans_.erase(spans_.begin(), spans_.end() - static_cast<std::ptrdiff_t>(kept));
  for (const speech::Word& word : words) {
    std::ranges::move(folded_words(word.text), std::back_inserter(said_));
    spans_.resize(said_.size(), {word.start, word.end});
  }

  std::vector<Hit> hits;
  std::set<std::vector<std::string>> tried;
  for (const std::string& watchword : watchwords) {
    const Phrase phrase{folded_words(watchword)};
    if (phrase.words.empty() || !tried.insert(phrase.words).second) continue;
    // One that ended among the earlier words has been reported.
    std::size_t from = kept - std::min(kept, phrase.words.size() - 1);
    while (const auto at = phrase.find_in(std::span(said_).subspan(from))) {
      const std::size_t first = from + *at;
      from = first + phrase.words.size();
      hits.push_back({watchword, spans_[first].start, spans_[from - 1].end});
    }
  }
  std::ranges::stable_sort(hits, {}, &Hit::start);
  return hits;
}

}  // namespace watchword::audio
