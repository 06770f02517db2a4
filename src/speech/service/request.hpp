#pragma once

#include "speech/recognizer.hpp"

namespace watchword::speech {

/// Checks what can be checked without a model.
Result<> check_request(const Request& request);

/// The code for a code, a tag such as "en-US" or an English name. Empty for "" and "auto".
Result<std::string> language_code(std::string_view given, std::span<const Language> known);

}  // namespace watchword::speech
