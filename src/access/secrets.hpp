#pragma once

#include <string>

#include "base/error.hpp"

namespace watchword::access {

/// In hexadecimal.
std::string random_text(std::size_t bytes);

/// In a time that tells nothing about the secret.
bool is_secret(std::string_view given, std::string_view secret);

/// Argon2id, which takes 64 MiB and about a tenth of a second. Refuses a password that is too short or too long.
Result<std::string> hash_password(std::string_view password);

/// Takes as long with an empty `hash`, so that the time does not tell whether an account exists.
bool is_password(std::string_view password, const std::string& hash);

}  // namespace watchword::access
