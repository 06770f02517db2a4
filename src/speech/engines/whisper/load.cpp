#include "speech/engines/whisper/load.hpp"

#include <algorithm>
#include <cmath>

#include "base/text.hpp"
#include "speech/engines/whisper/alignment.hpp"
#include "speech/engines/whisper/languages.hpp"
#include "speech/engines/whisper/respell.hpp"
#include "speech/engines/whisper/segments.hpp"

namespace watchword::whisper {
namespace {

using speech::Effort;

constexpr float temperature_step = 0.2F;
constexpr float likely_silence = 0.6F;
constexpr int max_opening_tokens = 3;

/// When the text loops or runs out of room, a second of sound that it does not reach is decoded on its own.
constexpr int least_unread_positions = 50;
constexpr int max_passes = 4;

/// From whisper-small on. The weights of narrower models are prepared in well under a second.
constexpr int least_cached_width = 768;

/// More than the fastest speech needs in the scripts that take a token for each byte.
int token_allowance(int positions) { return 24 + positions * 3 / 4; }

struct Reading {
  bool is_silence() const { return no_speech_probability > likely_silence && text.is_unlikely(); }
  bool is_settled() const { return is_silence() || (!text.is_repetitive() && !text.is_unlikely()); }
  /// Text that repeats is still better than what a high temperature makes up.
  auto merit() const { return std::pair(is_settled(), text.mean_log_probability - (text.is_repetitive() ? 1.2F : 0)); }

  Hypothesis text;
  std::string language;
  speech::LanguageOdds odds;
  float no_speech_probability = 0;
};

class Whisper final : public speech::Recognizer {
 public:
  Whisper(Checkpoint checkpoint, Encoder encoder, Decoder decoder, config::Precision precision, int threads)
      : controls_(std::move(checkpoint.controls)),
        tokenizer_(std::move(checkpoint.tokenizer)),
        max_tokens_(checkpoint.sizes.max_tokens),
        is_pruned_(checkpoint.sizes.decoder.layers < checkpoint.sizes.encoder.layers),
        cost_(std::pow(checkpoint.sizes.width, 2) *
              (checkpoint.sizes.encoder.layers + checkpoint.sizes.decoder.layers)),
        encoder_(std::move(encoder)),
        decoder_(std::move(decoder)),
        precision_(precision),
        cores_(threads) {
    for (const auto& [code, token] : controls_.languages) languages_.push_back({code, language_name(code)});
    if (languages_.empty()) languages_.push_back({"en", language_name("en")});
  }

  std::span<const speech::Language> languages() const override { return languages_; }

  double cost() const override { return cost_; }

  Result<std::vector<std::string>> check(const speech::Request& request) const override {
    const auto refusal = [](std::string param, std::string message) {
      return std::unexpected(Error{Fault::invalid, std::move(message), std::move(param)});
    };
    if (!request.language.empty() && !std::ranges::contains(languages_, request.language, &speech::Language::code)) {
      return refusal("language", formatted("the speech model does not know the language \"{}\"{}", request.language,
                                           controls_.languages.empty() ? "; it knows only English, \"en\"" : ""));
    }
    if (request.translate && controls_.languages.empty()) {
      return refusal("model", "the speech model knows only English, so it cannot translate; use a multilingual one");
    }
    if (request.translate && is_pruned_) {
      return refusal("model",
                     "turbo and distilled models were not trained to translate; use one such as whisper-small or "
                     "whisper-large-v3");
    }
    const std::vector<int> prompt = tokenizer_.encode(" " + std::string(trim(request.prompt)), prompt_tokens() + 1);
    if (prompt.size() <= prompt_tokens()) return {};
    std::string kept;
    for (const int token : std::span(prompt).subspan(1, 8)) kept += tokenizer_.bytes(token);
    return std::vector{formatted(
        "the prompt is too long, and only its end is used, from \"{}\"; give a list of names or terms as keywords",
        trim(whole_characters(kept)))};
  }

  Result<speech::Recognition> recognize(std::span<const float> samples, const speech::Request& request,
                                        const speech::Guidance& given, std::stop_token stop) const override {
    if (positions_in(samples) > window_positions) return fail(Fault::invalid, "a window of sound is at most 30 s long");
    const Cores::Claim claim(cores_);
    const std::vector<bool> loud = loud_positions(samples);
    const Vocabulary vocabulary(request.keywords, tokenizer_);
    speech::Guidance guidance = given;
    if (!request.language.empty()) guidance.expected_language = request.language;
    guidance.language_may_change =
        request.language.empty() && (given.language_may_change || given.expected_language.empty());
    speech::Recognition recognition{.language = guidance.expected_language};
    int first = 0;
    for (int pass = 0; pass < max_passes; ++pass) {
      if (std::count(loud.begin() + first, loud.end(), true) < (pass == 0 ? 1 : least_unread_positions)) break;
      const auto rest = samples.subspan(first * position_samples);
      const Order order{request, guidance, vocabulary, positions_in(rest), stop};
      const auto reading = read(rest, order);
      if (!reading) return std::unexpected(reading.error());
      if (pass == 0) recognition = {reading->language, reading->odds};
      // What is left over may be only noise, so it must convince.
      if (reading->text.tokens.empty() || reading->is_silence() || (pass > 0 && !reading->is_settled())) break;

      const int unread = order.first_position();
      const std::vector<int> starts = align(reading->text.attention, order.positions - unread);
      add_segments(*reading, starts, order.positions - unread, first + unread, loud, recognition);
      // Other speech that the text has left out is found by the caller, who knows where there is some.
      if (guidance.effort != Effort::full || starts.back() == 0 || reading->text.ending == Hypothesis::Ending::natural)
        break;
      first += unread + starts.back();
      guidance = {.expected_language = reading->language, .language_may_change = false};
    }
    return recognition;
  }

 private:
  /// What one pass over a window is to do.
  struct Order {
    const speech::Request& request;
    const speech::Guidance& guidance;
    const Vocabulary& vocabulary;
    int positions;
    std::stop_token stop;

    int first_position() const {
      return std::min(static_cast<int>(guidance.said_until / position_duration), positions - 1);
    }
  };

  std::size_t prompt_tokens() const { return max_tokens_ / 2 - 1; }

  /// The first reading that looks right, or else the best: of the thinned window, then of the full one, ever hotter.
  Result<Reading> read(std::span<const float> samples, const Order& order) const {
    std::optional<Reading> best;
    const bool retries = order.guidance.effort == Effort::full;
    Layout layout = precision_ == config::Precision::exact ? Layout::full() : Layout::thinned(order.positions);
    for (;; layout = Layout::full()) {
      const bool is_full = layout.size() == window_positions;
      const auto encoding = encoder_.encode(samples, std::move(layout), cores_, order.stop);
      if (!encoding) return std::unexpected(encoding.error());
      auto reading = decode(*encoding, order, best ? best->odds : speech::LanguageOdds(),
                            is_full && retries ? 1 : order.request.temperature);
      if (!reading) return reading;
      if (!best || reading->merit() > best->merit()) best = std::move(*reading);
      if (is_full || !retries || best->is_settled()) return std::move(*best);
    }
  }

  /// `odds` are empty unless they are known.
  Result<Reading> decode(const Encoding& encoding, const Order& order, speech::LanguageOdds odds, float hottest) const {
    const auto& [request, guidance, vocabulary, positions, stop] = order;
    const auto said = std::span(guidance.said).last(std::min<std::size_t>(guidance.said.size(), max_tokens_ / 4));
    std::vector<int> context = context_tokens(guidance.prompted ? request.prompt : "", guidance.earlier);
    int context_length = static_cast<int>(context.size());
    const int given = context_length + max_opening_tokens + static_cast<int>(said.size());
    const int room = std::min(token_allowance(positions - order.first_position()), max_tokens_ - given);
    const auto made = Decoder::Sequence::make(decoder_, encoding, given + room);
    if (!made) return std::unexpected(made.error());
    Decoder::Sequence& sequence = **made;

    // The language is judged without the prompt, which may be in another.
    if (const auto done = sequence.append({&controls_.start, 1}, stop); !done) return std::unexpected(done.error());
    if (odds.empty()) odds = language_odds(sequence, request.languages);
    const std::string& expected = guidance.expected_language;
    Reading reading{.language = guidance.language_may_change ? speech::choose_language(odds, expected) : expected,
                    .odds = std::move(odds),
                    .no_speech_probability = no_speech_probability(sequence)};
    if (guidance.effort == Effort::other_language && reading.language == expected) return reading;
    if (reading.language != expected && !guidance.earlier.empty()) {
      context = context_tokens(guidance.prompted ? request.prompt : "", {});
      context_length = static_cast<int>(context.size());
    }
    std::vector<int> opening;
    if (!controls_.languages.empty()) {
      const auto language = std::ranges::find(controls_.languages, reading.language, &LanguageToken::code);
      if (language == controls_.languages.end())
        return fail(Fault::internal, "the speech model gave scores that are not numbers; its weights may be damaged");
      opening = {language->token, request.translate ? controls_.translate : controls_.transcribe};
    }
    opening.push_back(controls_.no_timestamps);
    opening.insert(opening.end(), said.begin(), said.end());
    if (context_length > 1) {
      sequence.rewind(0);
      if (const auto done = sequence.append(context, stop); !done) return std::unexpected(done.error());
    }

    std::optional<Reading> best;
    Search plan{.opening = opening,
                .beams = request.beams,
                .continues = !said.empty(),
                .max_tokens = room,
                .temperature = request.temperature,
                .first_position = order.first_position(),
                .sound_positions = positions,
                .encoded_positions = encoding.layout.size()};
    do {
      sequence.rewind(context_length);
      auto found = search(sequence, plan, controls_, tokenizer_, stop);
      if (!found) return std::unexpected(found.error());
      reading.text = std::move(*found);
      // A few last words are often less sure than a sentence's are on average.
      if (plan.continues && reading.text.tokens.size() < 8) reading.text.mean_log_probability /= 2;
      if (!best || reading.merit() > best->merit()) best = reading;
      plan.temperature += temperature_step;
    } while (!best->is_settled() && plan.temperature < hottest + temperature_step / 10);
    sequence.rewind(context_length);
    return respell(best->text, vocabulary, sequence, plan, controls_, stop).transform([&] { return std::move(*best); });
  }

  /// The end of the prompt and the earlier words, if there are any, and the start token.
  std::vector<int> context_tokens(const std::string& prompt, std::span<const int> earlier) const {
    std::vector<int> tokens;
    if (const std::string_view text = trim(prompt); !text.empty())
      tokens = tokenizer_.encode(" " + std::string(text), prompt_tokens());
    if (tokens.size() + earlier.size() <= prompt_tokens()) tokens.insert(tokens.end(), earlier.begin(), earlier.end());
    if (!tokens.empty()) tokens.insert(tokens.begin(), controls_.previous);
    tokens.push_back(controls_.start);
    return tokens;
  }

  float no_speech_probability(Decoder::Sequence& sequence) const {
    std::vector<float> logits{log_total(sequence.logits())};
    for (int token = controls_.end + 1; token <= controls_.no_timestamps; ++token)
      logits.push_back(sequence.logit(token));
    return std::min(1.0F, std::exp(sequence.logit(controls_.no_speech) - log_total(logits)));
  }

  speech::LanguageOdds language_odds(const Decoder::Sequence& sequence, std::span<const std::string> allowed) const {
    if (controls_.languages.empty()) return {{"en", 1}};
    std::vector<float> logits;
    logits.reserve(controls_.languages.size());
    for (const auto& [code, token] : controls_.languages) {
      logits.push_back(allowed.empty() || std::ranges::contains(allowed, code)
                           ? sequence.logit(token)
                           : -std::numeric_limits<float>::infinity());
    }
    const float total = log_total(logits);
    speech::LanguageOdds odds;
    for (std::size_t at = 0; at < logits.size(); ++at) {
      if (const float each = std::exp(logits[at] - total); each > 0.002F) odds[controls_.languages[at].code] = each;
    }
    return odds;
  }

  /// `starts` count from the position `first`, from which there are `positions`.
  void add_segments(const Reading& reading, const std::vector<int>& starts, int positions, int first,
                    const std::vector<bool>& loud, speech::Recognition& recognition) const {
    const Hypothesis& text = reading.text;
    std::vector<TimedToken> tokens(text.tokens.size());
    for (std::size_t at = 0; at < tokens.size(); ++at) {
      tokens[at] = {text.tokens[at], text.log_probabilities[at], first + starts[at], first + starts[at + 1],
                    first + attention_peak(text.attention[at], positions, starts[at], starts[at + 1])};
    }
    for (speech::Segment& segment : to_segments(tokens, tokenizer_, loud)) {
      segment.temperature = text.temperature;
      segment.mean_log_probability = text.mean_log_probability;
      segment.compression_ratio = text.compression_ratio;
      segment.no_speech_probability = reading.no_speech_probability;
      recognition.segments.push_back(std::move(segment));
    }
  }

  Controls controls_;
  Tokenizer tokenizer_;
  int max_tokens_;
  bool is_pruned_;  ///< Such a decoder was trained again, on transcripts alone.
  double cost_;
  std::vector<speech::Language> languages_;
  Encoder encoder_;
  Decoder decoder_;
  config::Precision precision_;
  mutable Cores cores_;
};

}  // namespace

Result<std::uint64_t> memory_needed(const std::filesystem::path& folder, config::Precision precision) {
  return read_dimensions(folder).transform([&](const Dimensions& sizes) {
    const std::uint64_t width = sizes.width;
    const std::uint64_t layers = width * width * (12 * sizes.encoder.layers + 16 * sizes.decoder.layers);
    const std::uint64_t tokens = width * sizes.vocabulary;
    return precision == config::Precision::int8 ? 3 * layers / 2 + 3 * tokens : 4 * layers + 6 * tokens;
  });
}

Result<std::shared_ptr<const speech::Recognizer>> load(const std::filesystem::path& folder, const LoadOptions& options,
                                                       std::stop_token stop) {
  const auto& [asked, device, threads, cache] = options;
  const config::Precision precision = device == infer::Device::cpu ? asked : config::Precision::half;
  auto checkpoint = read_checkpoint(folder);
  if (!checkpoint) return std::unexpected(checkpoint.error());
  if (!cache.empty() && checkpoint->sizes.width >= least_cached_width) {
    // Named for the place, so that a model which is replaced there replaces its files too.
    const std::size_t place = hash_value(std::filesystem::absolute(folder).lexically_normal());
    checkpoint->prepared = {cache / "prepared" / formatted("{:016x}", place), checkpoint->weights.stamp()};
  }
  // The decoder goes first, as it needs the most memory while it is built.
  auto decoder = Decoder::build(*checkpoint, precision, device, stop);
  if (!decoder) return std::unexpected(decoder.error());
  auto encoder = Encoder::build(*checkpoint, precision, device, threads, stop);
  if (!encoder) return std::unexpected(encoder.error());
  return std::make_shared<const Whisper>(std::move(*checkpoint), std::move(*encoder), std::move(*decoder), precision,
                                         threads);
}

}  // namespace watchword::whisper
