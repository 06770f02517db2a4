#include "speech/service/request.hpp"

#include <algorithm>
#include <array>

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
  if (request.language.size() > longest_language || !is_utf8(request.language)) {
    return bad_field("language", "the language must be a code such as en");
  }
  return {};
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
