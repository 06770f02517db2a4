#include "config/cipher.hpp"

#include <sodium.h>

#include <algorithm>
#include <nlohmann/json.hpp>

namespace watchword::config {
namespace {

constexpr std::string_view encrypted_mark = "~encrypted~";
/// Padding hides how long a password is.
constexpr std::size_t padding_block = 32;
constexpr std::size_t box_overhead = crypto_secretbox_NONCEBYTES + crypto_secretbox_MACBYTES;

/// The length of the word whose mark is at `start`. It ends with a "~".
std::size_t encrypted_length(std::string_view text, std::size_t start) {
  const auto end = text.find_first_not_of("0123456789abcdef", start + encrypted_mark.size());
  return end != std::string_view::npos && text[end] == '~' ? end + 1 - start : encrypted_mark.size();
}

std::optional<std::string> decrypt_word(std::string_view word, const Cipher::Key& key) {
  const auto box = from_hex(word.substr(encrypted_mark.size(), word.size() - encrypted_mark.size() - 1));
  if (box.size() <= box_overhead) return std::nullopt;
  std::vector<unsigned char> plain(box.size() - box_overhead);
  std::size_t size = 0;
  if (crypto_secretbox_open_easy(plain.data(), box.data() + crypto_secretbox_NONCEBYTES,
                                 box.size() - crypto_secretbox_NONCEBYTES, box.data(), key.data()) != 0 ||
      sodium_unpad(&size, plain.data(), plain.size(), padding_block) != 0) {
    return std::nullopt;
  }
  return std::string(plain.data(), plain.data() + size);
}

}  // namespace

void Cipher::add(const Key& key) {
  if (!std::ranges::contains(keys_, key)) keys_.push_back(key);
}

std::string Cipher::encrypt(std::string_view secret) const {
  std::vector<unsigned char> plain(secret.begin(), secret.end());
  plain.resize(secret.size() + padding_block);
  std::size_t size = 0;
  sodium_pad(&size, plain.data(), secret.size(), padding_block, plain.size());
  std::vector<unsigned char> box(size + box_overhead);
  randombytes_buf(box.data(), crypto_secretbox_NONCEBYTES);
  crypto_secretbox_easy(box.data() + crypto_secretbox_NONCEBYTES, plain.data(), size, box.data(), keys_.at(0).data());
  return std::string(encrypted_mark) + to_hex(box) + "~";
}

std::string Cipher::decrypt_json(std::string text) const {
  for (auto at = text.find(encrypted_mark); at != std::string::npos; at = text.find(encrypted_mark, at + 1)) {
    const std::size_t length = encrypted_length(text, at);
    for (const Key& key : keys_) {
      const auto secret = decrypt_word(std::string_view(text).substr(at, length), key);
      if (!secret) continue;
      const std::string quoted = decrypt_json(nlohmann::json(*secret).dump());
      text.replace(at, length, quoted, 1, quoted.size() - 2);
      break;
    }
  }
  return text;
}

bool holds_encrypted(std::string_view text) { return text.contains(encrypted_mark); }

bool is_encrypted(std::string_view text) {
  return text.starts_with(encrypted_mark) && encrypted_length(text, 0) == text.size();
}

std::string without_encrypted(std::string text) {
  for (auto at = text.find(encrypted_mark); at != std::string::npos; at = text.find(encrypted_mark, at))
    text.erase(at, encrypted_length(text, at));
  return text;
}

std::string to_hex(std::span<const unsigned char> bytes) {
  std::string digits(2 * bytes.size(), ' ');
  sodium_bin2hex(digits.data(), digits.size() + 1, bytes.data(), bytes.size());
  return digits;
}

std::vector<unsigned char> from_hex(std::string_view digits) {
  std::vector<unsigned char> bytes(digits.size() / 2);
  if (bytes.empty() || sodium_hex2bin(bytes.data(), bytes.size(), std::to_address(digits.begin()), digits.size(),
                                      nullptr, nullptr, nullptr) != 0) {
    return {};
  }
  return bytes;
}

}  // namespace watchword::config
