#pragma once

#include <functional>
#include <string>

#include "base/error.hpp"

namespace watchword::config {

/// Gives saved changes in today's format, with what `replace` makes of each secret that is not encrypted. Secrets are
/// passwords, those in URLs too, webhooks' secrets, tokens and headers, and the fingerprints against which one could be
/// guessed.
Result<std::string> replace_secrets(std::string_view saved,
                                    const std::function<std::string(std::string_view)>& replace);

}  // namespace watchword::config
