#pragma once

#include <string>

#include "base/error.hpp"

/// Keyboards spell one accented letter in two ways, and phones capitalise names and add a space after them.
namespace watchword::access {

std::size_t count_characters(std::string_view text);

/// UTF-8 with no control character.
bool is_one_line(std::string_view text);

/// In Unicode's form NFC. Empty if it is not UTF-8.
std::string composed(std::string_view text);

/// The form in which accounts' names are compared.
std::string name_key(std::string_view name);

/// The form in which a new account's name is kept.
Result<std::string> checked_name(std::string_view name);

}  // namespace watchword::access
