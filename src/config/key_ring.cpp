#include "config/key_ring.hpp"

#include <fcntl.h>
#include <sodium.h>
#include <unistd.h>

#include <fstream>
#include <nlohmann/json.hpp>

#include "base/text.hpp"

namespace watchword::config {
namespace {

/// By the node's public key, and then by the id of the key inside.
using KeyBoxes = std::map<std::string, std::map<std::string, std::string>>;

constexpr std::size_t key_box_bytes = sizeof(Cipher::Key) + crypto_box_SEALBYTES;

Cipher::Key random_key() {
  Cipher::Key key{};
  randombytes_buf(key.data(), key.size());
  return key;
}

/// The key must be on the disk before anything depends on it.
Result<> create_key_file(const std::filesystem::path& file) {
  const std::string text = to_hex(random_key()) + "\n";
  const int descriptor = open(file.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_SYNC | O_CLOEXEC, 0600);
  if (descriptor < 0 && errno == EEXIST) return {};
  const bool written = descriptor >= 0 && write(descriptor, text.data(), text.size()) == std::ssize(text);
  const std::string cause = std::generic_category().message(errno);
  if (descriptor >= 0) close(descriptor);
  if (!written) {
    if (descriptor >= 0) unlink(file.c_str());
    return fail(Fault::unavailable, "cannot create the key file {}: {}; check its folder", file.string(), cause);
  }
  if (const int folder = open(std::filesystem::absolute(file).parent_path().c_str(), O_RDONLY | O_CLOEXEC);
      folder >= 0) {
    fsync(folder);
    close(folder);
  }
  return {};
}

}  // namespace

KeyRing::KeyRing(std::filesystem::path file) : file_(std::move(file)) {
  if (sodium_init() < 0) throw std::runtime_error("libsodium cannot start");
}

Result<> KeyRing::read_key_file(bool create) {
  if (std::error_code error; !std::filesystem::exists(file_, error) && !error) {
    if (!create) return {};
    if (Result<> made = create_key_file(file_); !made) return made;
  }
  std::ifstream stream(file_, std::ios::binary);
  std::string text(1024, '\0');
  if (stream) stream.read(text.data(), std::ssize(text));
  if (!stream && !stream.eof()) {
    return fail(Fault::unavailable, "cannot read the key file {}: {}; check its permissions", file_.string(),
                std::generic_category().message(errno));
  }
  text.resize(stream.gcount());
  if (trim(text).size() < sizeof(Cipher::Key)) {
    return fail(Fault::unavailable,
                "the key file {} is too short to hold a key; restore it, or delete it for a new one", file_.string());
  }
  crypto_box_seed_keypair(public_key_.emplace().data(), private_key_.data(), from_hex(sha256(trim(text))).data());
  return {};
}

Result<std::string> KeyRing::exchange(const std::string& boxes, Need need) {
  if (!public_key_) {
    if (const Result<> read = read_key_file(need != Need::nothing); !read) return std::unexpected(read.error());
    if (!public_key_) return boxes;
  }
  KeyBoxes all;
  try {
    if (!boxes.empty()) all = nlohmann::json::parse(boxes).get<KeyBoxes>();
  } catch (const nlohmann::json::exception&) {
    return fail(Fault::internal, "the keys in the database are damaged; restore a backup");
  }
  for (const auto& [id, digits] : all[to_hex(*public_key_)]) {
    const auto box = from_hex(digits);
    if (Cipher::Key key{};
        box.size() == key_box_bytes &&
        crypto_box_seal_open(key.data(), box.data(), box.size(), public_key_->data(), private_key_.data()) == 0) {
      cipher_.add(key);
    }
  }
  if (need == Need::key_to_encrypt && cipher_.keys().empty()) cipher_.add(random_key());
  for (auto& [node, held] : all) {
    const auto receiver = from_hex(node);
    for (const Cipher::Key& key : cipher_.keys()) {
      const std::string id = sha256(to_hex(key)).substr(0, 16);
      std::array<unsigned char, key_box_bytes> box{};
      if (held.contains(id) || receiver.size() != crypto_box_PUBLICKEYBYTES) continue;
      if (crypto_box_seal(box.data(), key.data(), key.size(), receiver.data()) == 0) held[id] = to_hex(box);
    }
  }
  return nlohmann::json(all).dump();
}

}  // namespace watchword::config
