#include "speech/engines/whisper/load.hpp"

#include <algorithm>
#include <cmath>

#include "base/text.hpp"
#include "speech/engines/whisper/alignment.hpp"
#include "speech/engines/whisper/languages.hpp"
#include "speech/engines/whisper/search.hpp"
#include "speech/engines/whisper/segments.hpp"

namespace watchword::whisper {
namespace {

constexpr float temperature_step = 0.2F;
constexpr float likely_silence = 0.6F;
constexpr int max_opening_tokens = 3;

/// A second of sound that the text does not reach is decoded on its own.
constexpr int least_unread_positions = 50;
constexpr int max_passes = 4;

/// More than the fastest speech needs in the scripts that take a token for each byte.
int token_allowance(int positions) { return 24 + positions * 3 / 4; }

struct Reading {
  bool is_silence() const { return no_speech_probability > likely_silence && text.is_unlikely(); }
  bool is_settled() const { return is_silence() || (!text.is_repetitive() && !text.is_unlikely()); }
  /// Text that repeats is still better than what a high temperature makes up.
  auto merit() const { return std::pair(is_settled(), text.mean_log_probability - (text.is_repetitive() ? 1.2F : 0)); }

  Hypothesis text;
  std::string language;
  float no_speech_probability = 0;
};

class Whisper final : public speech::Recognizer {
 public:
  Whisper(Checkpoint checkpoint, Encoder encoder, Decoder decoder, config::Precision precision, int threads)
      : controls_(std::move(checkpoint.controls)),
        tokenizer_(std::move(checkpoint.tokenizer)),
        max_tokens_(checkpoint.sizes.max_tokens),
        encoder_(std::move(encoder)),
        decoder_(std::move(decoder)),
        precision_(precision),
        cores_(threads) {
    for (const auto& [code, token] : controls_.languages) languages_.push_back({code, language_name(code)});
    if (languages_.empty()) languages_.push_back({"en", language_name("en")});
  }

  std::span<const speech::Language> languages() const override { return languages_; }

  Result<speech::Transcript> recognize(std::span<const float> samples, const speech::Request& request, Effort effort,
                                       std::stop_token stop) const override {
    if (const auto valid = check(samples, request); !valid) return std::unexpected(valid.error());
    const Cores::Claim claim(cores_);
    const std::vector<bool> loud = loud_positions(samples);
    speech::Transcript transcript{.language = request.language,
                                  .duration = position_duration * std::ssize(samples) / position_samples};
    speech::Request settled = request;
    int first = 0;
    for (int pass = 0; pass < max_passes; ++pass) {
      if (std::count(loud.begin() + first, loud.end(), true) < (pass == 0 ? 1 : least_unread_positions)) break;
      const auto rest = samples.subspan(first * position_samples);
      const auto reading = read(rest, settled, effort, stop);
      if (!reading) return std::unexpected(reading.error());
      // What is left over may be only noise, so it must convince.
      if (reading->is_silence() || (pass > 0 && !reading->is_settled())) break;

      const std::vector<int> starts = align(reading->text.attention, positions_in(rest));
      add_segments(*reading, starts, first, loud, transcript);
      if (!transcript.segments.empty()) transcript.language = settled.language = reading->language;
      // A translation's words do not follow the sound, so its last one may belong anywhere.
      const bool may_have_more = !request.translate || reading->text.ending != Hypothesis::Ending::natural;
      if (effort == Effort::quick || starts.back() == 0 || !may_have_more) break;
      first += starts.back();
    }
    if (!request.words) {
      for (speech::Segment& segment : transcript.segments) segment.words.clear();
    }
    return transcript;
  }

 private:
  Result<> check(std::span<const float> samples, const speech::Request& request) const {
    const auto refusal = [](std::string param, std::string message) {
      return std::unexpected(Error{Fault::invalid, std::move(message), std::move(param)});
    };
    if (positions_in(samples) > window_positions) return fail(Fault::invalid, "a window of sound is at most 30 s long");
    if (!request.language.empty() && !std::ranges::contains(languages_, request.language, &speech::Language::code)) {
      return refusal("language", formatted("the speech model does not know the language \"{}\"{}", request.language,
                                           controls_.languages.empty() ? "; it knows only English, \"en\"" : ""));
    }
    if (request.translate && controls_.languages.empty()) {
      return refusal("model", "the speech model knows only English, so it cannot translate; use a multilingual one");
    }
    if (!(request.temperature >= 0 && request.temperature <= 1)) {
      return refusal("temperature", "the temperature must be from 0 to 1");
    }
    return {};
  }

  /// The first reading that looks right, or else the best: of the thinned window, then of the full one, ever hotter.
  Result<Reading> read(std::span<const float> samples, const speech::Request& request, Effort effort,
                       std::stop_token stop) const {
    std::optional<Reading> best;
    Layout layout = precision_ == config::Precision::exact ? Layout::full() : Layout::thinned(positions_in(samples));
    for (;; layout = Layout::full()) {
      const bool is_full = layout.size() == window_positions;
      const auto encoding = encoder_.encode(samples, std::move(layout), cores_, stop);
      if (!encoding) return std::unexpected(encoding.error());
      const float hottest = is_full && effort == Effort::full ? 1 : request.temperature;
      auto reading = decode(*encoding, positions_in(samples), request, hottest, stop);
      if (!reading) return reading;
      if (!best || reading->merit() > best->merit()) best = std::move(*reading);
      if (is_full || effort == Effort::quick || best->is_settled()) return std::move(*best);
    }
  }

  Result<Reading> decode(const Encoding& encoding, int positions, const speech::Request& request, float hottest,
                         std::stop_token stop) const {
    const std::vector<int> context = context_tokens(request.prompt);
    const int context_length = static_cast<int>(context.size());
    const int room = std::min(token_allowance(positions), max_tokens_ - context_length - max_opening_tokens);
    Decoder::Sequence sequence(decoder_, encoding, context_length + max_opening_tokens + room);

    // The language is judged without the prompt, which may be in another.
    if (const auto done = sequence.append({&controls_.start, 1}, stop); !done) return std::unexpected(done.error());
    Reading reading{.language = "en", .no_speech_probability = no_speech_probability(sequence)};
    std::vector<int> opening;
    if (!controls_.languages.empty()) {
      const LanguageToken& language = choose_language(sequence, request.language);
      reading.language = language.code;
      opening = {language.token, request.translate ? controls_.translate : controls_.transcribe};
    }
    opening.push_back(controls_.no_timestamps);
    if (context_length > 1) {
      sequence.rewind(0);
      if (const auto done = sequence.append(context, stop); !done) return std::unexpected(done.error());
    }

    std::optional<Reading> best;
    Search plan{opening, room, request.temperature, positions, encoding.layout.size()};
    do {
      sequence.rewind(context_length);
      auto found = search(sequence, plan, controls_, tokenizer_, stop);
      if (!found) return std::unexpected(found.error());
      reading.text = std::move(*found);
      if (!best || reading.merit() > best->merit()) best = reading;
      plan.temperature += temperature_step;
    } while (!best->is_settled() && plan.temperature < hottest + temperature_step / 10);
    return std::move(*best);
  }

  /// The end of the prompt, if there is one, and the start token.
  std::vector<int> context_tokens(const std::string& prompt) const {
    std::vector<int> tokens;
    if (const std::string_view text = trim(prompt); !text.empty()) {
      tokens = tokenizer_.encode(" " + std::string(text), max_tokens_ / 2 - 1);
      tokens.insert(tokens.begin(), controls_.previous);
    }
    tokens.push_back(controls_.start);
    return tokens;
  }

  float no_speech_probability(Decoder::Sequence& sequence) const {
    std::vector<float> logits{log_total(sequence.logits())};
    for (int token = controls_.end + 1; token <= controls_.no_timestamps; ++token)
      logits.push_back(sequence.logit(token));
    return std::min(1.0F, std::exp(sequence.logit(controls_.no_speech) - log_total(logits)));
  }

  const LanguageToken& choose_language(const Decoder::Sequence& sequence, const std::string& code) const {
    if (!code.empty()) return *std::ranges::find(controls_.languages, code, &LanguageToken::code);
    return *std::ranges::max_element(controls_.languages, {},
                                     [&](const LanguageToken& language) { return sequence.logit(language.token); });
  }

  /// `starts` count from the position `first`.
  void add_segments(const Reading& reading, const std::vector<int>& starts, int first, const std::vector<bool>& loud,
                    speech::Transcript& transcript) const {
    const Hypothesis& text = reading.text;
    std::vector<TimedToken> tokens(text.tokens.size());
    for (std::size_t at = 0; at < tokens.size(); ++at) {
      tokens[at] = {text.tokens[at], text.log_probabilities[at], first + starts[at], first + starts[at + 1]};
    }
    for (speech::Segment& segment : to_segments(tokens, tokenizer_, loud)) {
      segment.temperature = text.temperature;
      segment.mean_log_probability = text.mean_log_probability;
      segment.compression_ratio = text.compression_ratio;
      segment.no_speech_probability = reading.no_speech_probability;
      transcript.segments.push_back(std::move(segment));
    }
  }

  Controls controls_;
  Tokenizer tokenizer_;
  int max_tokens_;
  std::vector<speech::Language> languages_;
  Encoder encoder_;
  Decoder decoder_;
  config::Precision precision_;
  mutable Cores cores_;
};

}  // namespace

Result<std::shared_ptr<const speech::Recognizer>> load(const std::filesystem::path& folder, config::Precision precision,
                                                       infer::Device device, int threads, std::stop_token stop) {
  auto checkpoint = read_checkpoint(folder);
  if (!checkpoint) return std::unexpected(checkpoint.error());
  // The decoder goes first, as it needs the most memory while it is built.
  auto decoder = Decoder::build(*checkpoint, precision, stop);
  if (!decoder) return std::unexpected(decoder.error());
  auto encoder = Encoder::build(*checkpoint, precision, device, stop);
  if (!encoder) return std::unexpected(encoder.error());
  return std::make_shared<const Whisper>(std::move(*checkpoint), std::move(*encoder), std::move(*decoder), precision,
                                         threads);
}

}  // namespace watchword::whisper
