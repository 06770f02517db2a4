#pragma once

#include <optional>
#include <string_view>

#include "base/error.hpp"

/// Numbers with units, as people type them. What could mean two things is refused, with both ways to write it.
namespace watchword::config {

/// Takes a finite number off the front of `text`.
std::optional<double> take_number(std::string_view& text);

/// Fails for "1,5", and for "1.500", which is one and a half in some countries and 1500 in others.
Result<> check_separators(std::string_view text);

/// In an `age`, "m" may be meant as months.
Result<double> parse_seconds(std::string_view text, bool age);

Result<double> parse_bytes(std::string_view text);

}  // namespace watchword::config
