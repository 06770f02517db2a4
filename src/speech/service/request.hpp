#pragma once

#include "config/settings/speech.hpp"
#include "speech/recognizer.hpp"

namespace watchword::speech {

/// Checks what can be checked without a model.
Result<> check_request(const Request& request);

/// The code for a code, a tag such as "en-US" or an English name. Empty for "" and "auto".
Result<std::string> language_code(std::string_view given, std::span<const Language> known);

/// Puts a code in place of each of the request's languages.
Result<> resolve_languages(Request& request, std::span<const Language> known);

/// From "auto" or a count.
Result<int> read_speaker_count(std::string_view text);

/// The entry of `settings.models` that `given` spells. Empty for the configured model, which OpenAI's names mean too.
Result<std::string> resolve_model(std::string_view given, const config::Speech& settings);

/// As a client is shown it. A folder is known by its last part alone.
std::string shown_model_name(const std::string& model);

}  // namespace watchword::speech
