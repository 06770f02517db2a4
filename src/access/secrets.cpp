#include "access/secrets.hpp"

#include <sodium.h>

#include <array>
#include <vector>

#include "access/names.hpp"
#include "base/text.hpp"

namespace watchword::access {
namespace {

constexpr std::size_t shortest_password = 8;
constexpr std::size_t longest_password = 1024;

/// This also chooses the quickest code for the processor.
void prepare_sodium() {
  if (sodium_init() < 0) throw std::runtime_error("libsodium did not start");
}

std::string argon2id(const std::string& text) {
  prepare_sodium();
  std::array<char, crypto_pwhash_STRBYTES> hash{};
  if (crypto_pwhash_str_alg(hash.data(), text.data(), text.size(), crypto_pwhash_OPSLIMIT_INTERACTIVE,
                            crypto_pwhash_MEMLIMIT_INTERACTIVE, crypto_pwhash_ALG_ARGON2ID13) != 0) {
    throw std::bad_alloc();
  }
  return hash.data();
}

}  // namespace

std::string random_text(std::size_t bytes) {
  prepare_sodium();
  std::vector<unsigned char> noise(bytes);
  randombytes_buf(noise.data(), bytes);
  std::string text(2 * bytes, ' ');
  sodium_bin2hex(text.data(), text.size() + 1, noise.data(), bytes);
  return text;
}

bool is_secret(std::string_view given, std::string_view secret) { return sha256(given) == sha256(secret); }

Result<std::string> hash_password(std::string_view password) {
  const auto refuse = [](std::string why) {
    return std::unexpected(Error{Fault::invalid, std::move(why), "password"});
  };
  if (!is_utf8(password)) return refuse("a password must be UTF-8 text");
  const std::size_t length = count_characters(password);
  if (length < shortest_password || length > longest_password) {
    return refuse(formatted("a password must have {} to {} characters", shortest_password, longest_password));
  }
  return argon2id(composed(password));
}

bool is_password(std::string_view password, const std::string& hash) {
  if (count_characters(password) > 4 * longest_password) return false;
  const std::string text = composed(password);
  if (hash.empty()) {
    argon2id(text);
    return false;
  }
  prepare_sodium();
  return crypto_pwhash_str_verify(hash.c_str(), text.data(), text.size()) == 0;
}

}  // namespace watchword::access
