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

/// A beam that lags the best by this much is given up, so sure speech costs no more than it does with one.
constexpr float widest_lag = 3;

/// Beams whose last tokens are the same will go on alike.
constexpr std::size_t tokens_that_matter = 4;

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

/// Follows the likeliest few texts token by token. With one beam it is greedy.
class BeamSearch {
 public:
  BeamSearch(Decoder::Sequence& sequence, const Search& plan, const Controls& controls)
      : plan_(plan),
        controls_(controls),
        chance_(std::lround(plan.temperature * 1000)),
        beams_{{.sequence = &sequence}} {}

  Result<Hypothesis> run(const Tokenizer& tokenizer, const std::stop_token& stop) {
    for (;;) {
      std::vector<Step> steps;
      for (Beam& beam : beams_) {
        const auto next = beam.tokens.empty() ? plan_.opening : std::span<const int>(beam.tokens).last(1);
        const Result<> done = beam.sequence->append(next, stop).and_then([&] { return add_steps(beam, steps); });
        if (!done) return std::unexpected(done.error());
      }
      std::ranges::stable_sort(steps, std::greater(), &Step::sum);
      // Only the best may end, or a text could win by being shorter.
      if (const auto ending = ending_at(steps.front())) return hypothesis_of(steps.front(), *ending, tokenizer);
      if (const Result<> taken = take(steps); !taken) return std::unexpected(taken.error());
    }
  }

 private:
  struct Beam {
    Decoder::Sequence* sequence = nullptr;
    std::vector<int> tokens;
    std::vector<float> log_probabilities;
    std::vector<std::shared_ptr<std::vector<float>>> attention;
    float sum = 0;
  };

  struct Step {
    const Beam* from;
    int token;
    float log_probability;
    float sum;
  };

  Result<> add_steps(Beam& beam, std::vector<Step>& steps) {
    beam.attention.push_back(
        std::make_shared<std::vector<float>>(attention_to_sound(beam.sequence->attention(), plan_)));
    const std::span<float> logits = beam.sequence->logits();
    const auto suppress = [&](const std::vector<int>& tokens) {
      for (const int token : tokens) logits[token] = -std::numeric_limits<float>::infinity();
    };
    suppress(controls_.suppressed);
    if (beam.tokens.empty() && !plan_.continues) suppress(controls_.suppressed_first);
    const int chosen = choose_token(logits, plan_.temperature, chance_);
    if (chosen > controls_.end || !std::isfinite(logits[chosen])) {
      return fail(Fault::internal, "the speech model gave scores that are not numbers; its weights may be damaged");
    }
    const float total = log_total(logits);
    const auto add = [&](int token) {
      steps.push_back({&beam, token, logits[token] - total, beam.sum + logits[token] - total});
    };
    add(chosen);
    for (int token = 0; plan_.beams > 1 && plan_.temperature == 0 && token < controls_.end; ++token) {
      if (token != chosen && logits[token] > logits[chosen] - widest_lag) add(token);
    }
    return {};
  }

  std::optional<Hypothesis::Ending> ending_at(const Step& step) const {
    if (step.token == controls_.end) return Hypothesis::Ending::natural;
    if (looping_tail(step.from->tokens) > 0) return Hypothesis::Ending::loop;
    if (std::ssize(step.from->tokens) == plan_.max_tokens) return Hypothesis::Ending::out_of_room;
    return std::nullopt;
  }

  /// `steps` are in order, the best first.
  Result<> take(const std::vector<Step>& steps) {
    std::vector<Beam> next;
    for (const Step& step : steps) {
      if (std::ssize(next) == plan_.beams || step.sum < steps.front().sum - widest_lag) break;
      if (ending_at(step)) continue;
      Beam beam = *step.from;
      beam.sum = step.sum;
      beam.tokens.push_back(step.token);
      beam.log_probabilities.push_back(step.log_probability);
      const auto tail = [](const Beam& each) {
        return std::span(each.tokens).last(std::min(each.tokens.size(), tokens_that_matter));
      };
      if (std::ranges::none_of(next, [&](const Beam& better) { return std::ranges::equal(tail(better), tail(beam)); }))
        next.push_back(std::move(beam));
    }
    return give_sequences(next).transform([&] { beams_ = std::move(next); });
  }

  /// The first beam from each parent keeps its sequence, and the rest get copies.
  Result<> give_sequences(std::vector<Beam>& next) {
    for (const Beam& beam : beams_) {
      if (!std::ranges::contains(next, beam.sequence, &Beam::sequence)) spare_.push_back(beam.sequence);
    }
    for (auto beam = next.begin(); beam != next.end(); ++beam) {
      if (!std::ranges::contains(next.begin(), beam, beam->sequence, &Beam::sequence)) continue;
      if (spare_.empty()) {
        auto fresh = beam->sequence->make_empty();
        if (!fresh) return std::unexpected(fresh.error());
        spare_.push_back(copies_.emplace_back(std::move(*fresh)).get());
      }
      if (Result<> copied = spare_.back()->copy_from(*beam->sequence); !copied) return copied;
      beam->sequence = spare_.back();
      spare_.pop_back();
    }
    return {};
  }

  Hypothesis hypothesis_of(const Step& last, Hypothesis::Ending ending, const Tokenizer& tokenizer) const {
    const Beam& beam = *last.from;
    std::string text;
    for (const int token : beam.tokens) text += tokenizer.bytes(token);
    Hypothesis found{
        .tokens = beam.tokens,
        .log_probabilities = beam.log_probabilities,
        .ending = ending,
        .temperature = plan_.temperature,
        .mean_log_probability = last.sum / static_cast<float>(beam.tokens.size() + 1),
        .compression_ratio = compression_ratio_of(text),
        .bytes_a_second = static_cast<float>(std::ssize(text) / to_seconds(plan_.sound_positions * position_duration))};
    if (ending == Hypothesis::Ending::loop) found.tokens.resize(found.tokens.size() - looping_tail(found.tokens));
    found.log_probabilities.resize(found.tokens.size());
    for (std::size_t row = 0; row <= found.tokens.size(); ++row)
      found.attention.push_back(std::move(*beam.attention[row]));
    return found;
  }

  const Search& plan_;
  const Controls& controls_;
  std::mt19937 chance_;
  std::vector<Beam> beams_;
  std::vector<std::unique_ptr<Decoder::Sequence>> copies_;
  std::vector<Decoder::Sequence*> spare_;
};

}  // namespace

Result<Hypothesis> search(Decoder::Sequence& sequence, const Search& plan, const Controls& controls,
                          const Tokenizer& tokenizer, std::stop_token stop) {
  return BeamSearch(sequence, plan, controls).run(tokenizer, stop);
}

std::vector<float> attention_to_sound(std::span<const float> attention, const Search& plan) {
  std::vector<float> kept;
  for (auto head = attention.begin(); head != attention.end(); head += plan.encoded_positions) {
    kept.insert(kept.end(), head + plan.first_position, head + plan.sound_positions);
  }
  return kept;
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
