#include "speech/engines/whisper/respell.hpp"

#include <numeric>

namespace watchword::whisper {
namespace {

/// Of the text after a term, which shows whether the term has taken up the right amount of sound.
constexpr std::size_t following_tokens = 2;

struct Respelling {
  const Vocabulary::Candidate* candidate;
  std::vector<float> log_probabilities;
  std::vector<std::vector<float>> attention;
  float margin = 0;  ///< What is left of its allowance.
};

template <class T>
void put_in_place(std::vector<T>& all, const Vocabulary::Candidate& where, const std::vector<T>& part) {
  const auto first = all.erase(all.begin() + where.first, all.begin() + where.end);
  all.insert(first, part.begin(), part.begin() + where.tokens.size());
}

}  // namespace

Result<> respell(Hypothesis& text, const Vocabulary& vocabulary, Decoder::Sequence& sequence, const Search& plan,
                 const Controls& controls, const std::stop_token& stop) {
  const std::vector<Vocabulary::Candidate> candidates = vocabulary.candidates(text.tokens);
  if (candidates.empty()) return {};
  std::vector<int> all(plan.opening.begin(), plan.opening.end());
  all.insert(all.end(), text.tokens.begin(), text.tokens.end());
  const int base = sequence.length();
  const std::size_t opening = plan.opening.size();
  // From the last to the first, so that the cache before each stays valid.
  if (Result<> done = sequence.append(std::span(all).first(opening + candidates.front().first), stop); !done)
    return done;

  std::vector<Respelling> accepted;
  for (const Vocabulary::Candidate& candidate : candidates) {
    const std::size_t last = std::min(candidate.end + following_tokens, text.tokens.size());
    std::vector<int> tokens = candidate.tokens;
    tokens.insert(tokens.end(), text.tokens.begin() + candidate.end, text.tokens.begin() + last);
    if (last == text.tokens.size() && text.ending == Hypothesis::Ending::natural) tokens.push_back(controls.end);
    if (std::cmp_greater(candidate.first + tokens.size(), plan.max_tokens)) continue;
    const float before =
        std::reduce(text.log_probabilities.begin() + candidate.first, text.log_probabilities.begin() + last);
    Respelling tried{.candidate = &candidate, .margin = candidate.allowance - before};
    sequence.rewind(base + static_cast<int>(opening + candidate.first) - 1);
    int previous = all[opening + candidate.first - 1];
    for (auto token = tokens.begin(); token != tokens.end() && tried.margin > 0; previous = *token++) {
      if (Result<> done = sequence.append({&previous, 1}, stop); !done) return done;
      tried.margin +=
          tried.log_probabilities.emplace_back(std::min(0.0F, sequence.logit(*token) - log_total(sequence.logits())));
      tried.attention.push_back(attention_to_sound(sequence.attention(), plan));
    }
    if (tried.margin > 0) accepted.push_back(std::move(tried));
  }

  // Of those that overlap, the surest.
  std::ranges::stable_sort(accepted, std::greater(), &Respelling::margin);
  std::vector<Respelling> kept;
  for (Respelling& each : accepted) {
    const auto overlaps = [&](const Respelling& other) {
      return each.candidate->first < other.candidate->end && other.candidate->first < each.candidate->end;
    };
    if (std::ranges::none_of(kept, overlaps)) kept.push_back(std::move(each));
  }
  std::ranges::sort(kept, std::greater(), [](const Respelling& each) { return each.candidate->first; });
  for (const Respelling& each : kept) {
    put_in_place(text.tokens, *each.candidate, each.candidate->tokens);
    put_in_place(text.log_probabilities, *each.candidate, each.log_probabilities);
    put_in_place(text.attention, *each.candidate, each.attention);
  }
  return {};
}

}  // namespace watchword::whisper
