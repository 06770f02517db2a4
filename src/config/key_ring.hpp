#pragma once

#include <filesystem>
#include <optional>

#include "base/error.hpp"
#include "config/cipher.hpp"

namespace watchword::config {

/// The keys that encrypt stored secrets. The database holds them, each in a sealed box for every node's public key; a
/// node's private key is in its key file alone. So a backup opens nothing, and a running node can let in a new one.
/// One caller at a time.
class KeyRing {
 public:
  explicit KeyRing(std::filesystem::path file);

  const std::filesystem::path& file() const { return file_; }
  const Cipher& cipher() const { return cipher_; }

  enum class Need { nothing, key_file, key_to_encrypt };

  /// Takes this node's keys out of the database's `boxes`, and gives those back with a box of each key for every node.
  /// Makes what is needed and missing. Nothing may be encrypted until the result is stored.
  Result<std::string> exchange(const std::string& boxes, Need need);

 private:
  Result<> read_key_file(bool create);

  std::filesystem::path file_;
  std::optional<Cipher::Key> public_key_;
  Cipher::Key private_key_{};
  Cipher cipher_;
};

}  // namespace watchword::config
