#include "speech/service/request.hpp"

#include <algorithm>
#include <array>

#include "base/number.hpp"
#include "base/text.hpp"

namespace watchword::speech {
namespace {

std::unexpected<Error> bad_field(std::string field, std::string message) {
  return std::unexpected(Error{Fault::invalid, std::move(message), std::move(field)});
}

/// Codes that systems send for languages that Whisper lists under another.
std::string_view whisper_spelling(std::string_view code) {
  constexpr std::array<std::pair<std::string_view, std::string_view>, 6> spellings{
      {{"nb", "no"}, {"iw", "he"}, {"jv", "jw"}, {"fil", "tl"}, {"cmn", "zh"}, {"mandarin", "zh"}}};
  for (const auto& [theirs, ours] : spellings) {
    if (code == theirs) return ours;
  }
  return code;
}

/// "whisper-tiny", "openai/whisper-tiny" and "Systran/faster-whisper-tiny" all spell openai/whisper-tiny, as does
/// "tiny".
bool spells_model(const std::string& given, const std::string& model) {
  const std::string shown = to_lower(shown_model_name(model));
  std::string size = shown.substr(shown.rfind('/') + 1);
  if (size.starts_with("whisper-")) size.erase(0, size.find('-') + 1);
  return given == to_lower(model) || given == shown ||
         std::ranges::any_of(
             std::array{"", "whisper-", "openai/whisper-", "faster-whisper-", "systran/faster-whisper-"},
             [&](const char* prefix) { return given == prefix + size; });
}

bool is_short_text(const std::string& text, std::size_t longest) {
  return text.size() <= longest && is_utf8(text) &&
         std::ranges::none_of(text, [](unsigned char byte) { return byte < ' '; });
}

Result<> check_voices(const Request& request) {
  if (request.speakers < 0 && request.speakers.has_value())
    return bad_field("speakers", "the number of speakers must be above 0");
  if (std::max<std::int64_t>(request.speakers.value_or(0), std::ssize(request.voices)) > Request::most_speakers)
    return bad_field("speakers", formatted("there may be {} speakers at most", Request::most_speakers));
  for (const VoiceSample& voice : request.voices) {
    if (trim(voice.name).empty() || !is_short_text(voice.name, 100))
      return bad_field("known_speaker_names", "a speaker's name must be one line of 1 to 100 bytes");
  }
  return {};
}

}  // namespace

Result<> check_request(const Request& request) {
  constexpr std::size_t longest_prompt = 32'000;
  constexpr std::size_t longest_language = 64;
  if (!(request.temperature >= 0 && request.temperature <= 1)) {
    return bad_field("temperature", "the temperature must be from 0 to 1");
  }
  if (request.prompt.size() > longest_prompt) {
    return bad_field("prompt", formatted("the prompt must be at most {} bytes", longest_prompt));
  }
  if (!is_utf8(request.prompt)) return bad_field("prompt", "the prompt must be UTF-8 text");
  const auto is_code = [](const std::string& text) { return text.size() <= longest_language && is_utf8(text); };
  if (!is_code(request.language)) return bad_field("language", "the language must be a code such as en");
  if (request.languages.size() > 200 || !std::ranges::all_of(request.languages, is_code))
    return bad_field("languages", "each language must be a code such as en");
  if (!is_code(request.track)) return bad_field("track", "the track must be a number or a language");
  if (request.keywords.size() > Request::most_keywords)
    return bad_field("keywords", formatted("there may be {} keywords at most", Request::most_keywords));
  if (!std::ranges::all_of(request.keywords, [](const std::string& term) { return is_short_text(term, 100); }))
    return bad_field("keywords", "each keyword must be UTF-8 text of at most 100 bytes");
  if (request.beams < 1 || request.beams > Request::most_beams)
    return bad_field("beam_size", formatted("the beam size must be from 1 to {}", Request::most_beams));
  if (const float threshold = request.voice_threshold.value_or(0); !(threshold >= 0 && threshold <= 1))
    return bad_field("voice_threshold", "the voice threshold must be from 0 to 1");
  return check_voices(request);
}

Result<> resolve_languages(Request& request, std::span<const Language> known) {
  const auto resolve = [&](std::string& given) {
    return language_code(given, known).transform([&](std::string code) { given = std::move(code); });
  };
  for (std::string& given : request.languages) {
    if (const Result<> resolved = resolve(given); !resolved) return bad_field("languages", resolved.error().message);
  }
  std::erase(request.languages, "");
  return resolve(request.language);
}

Result<int> read_speaker_count(std::string_view text) {
  if (to_lower(trim(text)) == "auto") return 0;
  const auto count = parse_integer(trim(text));
  if (count >= 1 && count <= Request::most_speakers) return static_cast<int>(*count);
  return bad_field("speakers",
                   formatted("speakers must be auto, or their number from 1 to {}", Request::most_speakers));
}

std::string shown_model_name(const std::string& model) {
  std::filesystem::path path = model;
  if (!path.has_filename()) path = path.parent_path();
  return path.is_absolute() ? path.filename() : path;
}

Result<std::string> resolve_model(std::string_view given, const config::Speech& settings) {
  const std::string name = to_lower(trim(given));
  if (is_among(name, {"", "whisper-1", "gpt-transcribe", "gpt-4o-transcribe", "gpt-4o-transcribe-diarize",
                      "gpt-4o-transcribe-latest", "gpt-4o-mini-transcribe", "gpt-4o-mini-transcribe-2025-12-15",
                      "gpt-live-transcribe", "gpt-realtime-whisper"}) ||
      spells_model(name, settings.model)) {
    return "";
  }
  std::string others;
  for (const std::string& model : settings.models) {
    if (spells_model(name, model)) return model;
    others += ", " + shown_model_name(model);
  }
  return std::unexpected(Error{
      Fault::not_found,
      formatted("no such model here; there are whisper-1, which is {}{}", shown_model_name(settings.model), others),
      "model"});
}

Result<std::string> language_code(std::string_view given, std::span<const Language> known) {
  const std::string wanted = to_lower(trim(given));
  if (wanted.empty() || wanted == "auto") return "";
  const std::string_view code = whisper_spelling(std::string_view(wanted).substr(0, wanted.find_first_of("-_")));
  std::vector<std::string> names;
  for (const Language& language : known) {
    if (language.code == code || language.name == wanted) return language.code;
    names.push_back(language.name);
  }
  if (known.size() == 1) {
    return bad_field("language", formatted("this model knows only the language {}, not \"{}\"", known[0].code, given));
  }
  const auto nearest = wanted.size() > 3 ? nearest_word(wanted, names) : std::nullopt;
  return bad_field("language", formatted("unknown language \"{}\"; {}", given,
                                         nearest ? formatted("did you mean {}?", *nearest)
                                                 : "give a code such as en or de, or none to have it detected"));
}

}  // namespace watchword::speech
