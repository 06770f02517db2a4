#pragma once

#include <array>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace watchword::config {

/// Encrypts the secrets within a text one by one, so that the rest can be read without a key. An encrypted secret is a
/// word that fits in a URL. One whose key is missing passes through the settings as that word, and so is not lost.
class Cipher {
 public:
  using Key = std::array<unsigned char, 32>;

  void add(const Key& key);
  const std::vector<Key>& keys() const { return keys_; }

  /// With the first key, which must be there.
  std::string encrypt(std::string_view secret) const;

  /// Decrypts what it can within the strings of a JSON text.
  std::string decrypt_json(std::string text) const;

 private:
  std::vector<Key> keys_;
};

/// True if `text` holds an encrypted secret.
bool holds_encrypted(std::string_view text);

/// True if it is one, and nothing more.
bool is_encrypted(std::string_view text);

std::string without_encrypted(std::string text);

std::string to_hex(std::span<const unsigned char> bytes);

/// Empty for anything but pairs of hexadecimal digits.
std::vector<unsigned char> from_hex(std::string_view digits);

}  // namespace watchword::config
