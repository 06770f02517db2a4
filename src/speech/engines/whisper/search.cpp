#include "speech/engines/whisper/search.hpp"

#include <zlib.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <random>

namespace watchword::whisper {
namespace {

/// Below the best logit by this much, a token adds too little to a sum to be worth an exponential.
constexpr float negligible_logit = 16;

// People repeat themselves too, so a loop takes both.
constexpr std::size_t least_loop_turns = 4;
constexpr std::size_t least_loop_tokens = 32;

int choose_token(std::span<const float> logits, float temperature, std::mt19937& chance) {
  const float best = largest(logits);
  if (temperature <= 0) return static_cast<int>(std::ranges::find(logits, best) - logits.begin());
  std::vector<int> tokens;
  std::vector<float> odds;
  for (std::size_t token = 0; token < logits.size(); ++token) {
    if (const float lag = (best - logits[token]) / temperature; lag < negligible_logit) {
      tokens.push_back(static_cast<int>(token));
      odds.push_back(std::exp(-lag));
    }
  }
  if (tokens.empty()) return static_cast<int>(logits.size());
  return tokens[std::discrete_distribution<int>(odds.begin(), odds.end())(chance)];
}

float compression_ratio_of(const std::string& text) {
  uLongf size = compressBound(text.size());
  std::vector<Bytef> packed(size);
  compress(packed.data(), &size, reinterpret_cast<const Bytef*>(text.data()), text.size());
  return static_cast<float>(text.size()) / static_cast<float>(size);
}

std::vector<float> attention_to_sound(std::span<const float> attention, const Search& plan) {
  std::vector<float> kept;
  for (auto head = attention.begin(); head != attention.end(); head += plan.encoded_positions) {
    kept.insert(kept.end(), head, head + plan.sound_positions);
  }
  return kept;
}

}  // namespace

Result<Hypothesis> search(Decoder::Sequence& sequence, const Search& plan, const Controls& controls,
                          const Tokenizer& tokenizer, std::stop_token stop) {
  Hypothesis found{.temperature = plan.temperature};
  std::mt19937 chance(std::lround(plan.temperature * 1000));
  float sum = 0;
  std::size_t repeats = 0;
  for (std::span<const int> next = plan.opening;; next = std::span(found.tokens).last(1)) {
    if (const auto done = sequence.append(next, stop); !done) return std::unexpected(done.error());
    found.attention.push_back(attention_to_sound(sequence.attention(), plan));

    const std::span<float> logits = sequence.logits();
    const auto suppress = [&](const std::vector<int>& tokens) {
      for (const int token : tokens) logits[token] = -std::numeric_limits<float>::infinity();
    };
    suppress(controls.suppressed);
    if (found.tokens.empty()) suppress(controls.suppressed_first);
    const int token = choose_token(logits, plan.temperature, chance);
    if (token > controls.end || !std::isfinite(logits[token])) {
      return fail(Fault::internal, "the speech model gave scores that are not numbers; its weights may be damaged");
    }
    const float log_probability = logits[token] - log_total(logits);
    sum += log_probability;
    if (token == controls.end) break;
    repeats = looping_tail(found.tokens);
    if (repeats > 0 || std::ssize(found.tokens) == plan.max_tokens) {
      found.ending = repeats > 0 ? Hypothesis::Ending::loop : Hypothesis::Ending::out_of_room;
      break;
    }
    found.tokens.push_back(token);
    found.log_probabilities.push_back(log_probability);
  }
  std::string text;
  for (const int token : found.tokens) text += tokenizer.bytes(token);
  found.compression_ratio = compression_ratio_of(text);
  found.bytes_a_second = static_cast<float>(std::ssize(text) / to_seconds(plan.sound_positions * position_duration));
  found.mean_log_probability = sum / static_cast<float>(found.tokens.size() + 1);
  found.tokens.resize(found.tokens.size() - repeats);
  found.log_probabilities.resize(found.tokens.size());
  found.attention.resize(found.tokens.size() + 1);
  return found;
}

float log_total(std::span<const float> logits) {
  const float best = largest(logits);
  float sum = 0;
  for (const float logit : logits) {
    if (logit > best - negligible_logit) sum += std::exp(logit - best);
  }
  return best + std::log(sum);
}

std::size_t looping_tail(std::span<const int> tokens) {
  for (std::size_t period = 1; period * least_loop_turns <= tokens.size(); ++period) {
    const auto earlier = tokens.rbegin() + static_cast<std::ptrdiff_t>(period);
    const std::size_t repeats = std::mismatch(earlier, tokens.rend(), tokens.rbegin()).first - earlier;
    if (repeats + period >= std::max(least_loop_tokens, period * least_loop_turns)) return repeats;
  }
  return 0;
}

}  // namespace watchword::whisper
