#pragma once

#include <string>

#include "base/error.hpp"
#include "base/time.hpp"

/// The cryptography of Web Push. Keys are in base64url, as browsers give them.
namespace watchword::alerts {

/// What RFC 8291 lets every push service take.
inline constexpr std::size_t longest_push = 3993;

/// One aes128gcm record (RFC 8291). Fails for keys that no browser could have made.
Result<std::string> encrypt_push(const std::string& p256dh, const std::string& auth, const std::string& text);

/// The application server's public key (RFC 8292) that follows from a secret.
std::string push_public_key(const std::string& secret);

/// The value of the Authorization header for a push service's origin. `contact` is an https: or mailto: address.
std::string vapid_authorization(const std::string& secret, const std::string& origin, const std::string& contact,
                                UtcTime now);

}  // namespace watchword::alerts
