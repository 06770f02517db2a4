#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace watchword {

/// Lowers ASCII letters only.
std::string to_lower(std::string_view text);

std::string_view trim(std::string_view text);

bool is_among(std::string_view word, std::initializer_list<std::string_view> words);

/// False for overlong forms and surrogates too, which JSON cannot hold.
bool is_utf8(std::string_view text);

/// The candidate that `word` is most likely a slip for, if any is close.
std::optional<std::string> nearest_word(std::string_view word, std::span<const std::string> candidates);

/// In hexadecimal.
std::string sha256(std::string_view bytes);

}  // namespace watchword
