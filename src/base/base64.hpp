#pragma once

#include <optional>
#include <string>

namespace watchword {

std::string to_base64(std::string_view bytes);

/// Empty unless it is base64, with its padding.
std::optional<std::string> from_base64(std::string_view text);

}  // namespace watchword
