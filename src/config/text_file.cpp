#include "config/text_file.hpp"

#include <fstream>

#include "base/text.hpp"
#include "config/limits.hpp"
#include "config/lists.hpp"
#include "config/node.hpp"

namespace watchword::config {
namespace {

std::string read_bytes(const std::filesystem::path& file) {
  std::ifstream stream(file, std::ios::binary);
  std::string bytes(limits::file_bytes + 1, '\0');
  if (stream) stream.read(bytes.data(), std::ssize(bytes));
  if (!stream && !stream.eof()) throw Refusal("cannot be read: " + std::generic_category().message(errno));
  bytes.resize(stream.gcount());
  if (bytes.size() > limits::file_bytes) {
    throw Refusal(formatted("is larger than {} MiB; is it the right file?", limits::file_bytes >> 20));
  }
  return bytes;
}

std::string to_utf8(std::string bytes) {
  if (const bool big = bytes.starts_with("\xFE\xFF"); big || bytes.starts_with("\xFF\xFE")) {
    std::u16string units;
    for (std::size_t at = 0; at + 1 < bytes.size(); at += 2) {
      units += static_cast<char16_t>(static_cast<unsigned char>(bytes[at + (big ? 0 : 1)]) << 8 |
                                     static_cast<unsigned char>(bytes[at + (big ? 1 : 0)]));
    }
    try {
      bytes = std::filesystem::path(units).string();
    } catch (const std::filesystem::filesystem_error&) {
      throw Refusal("is damaged UTF-16; save it as UTF-8");
    }
  }
  if (bytes.contains('\0')) throw Refusal("is not UTF-8 text; save it as UTF-8");
  return bytes.starts_with("\xEF\xBB\xBF") ? bytes.substr(3) : bytes;
}

}  // namespace

std::string read_text_file(const std::filesystem::path& file) { return to_utf8(read_bytes(file)); }

Result<std::vector<std::string>> read_list_file(const std::filesystem::path& file) try {
  const std::string text = read_text_file(file);
  if (!is_utf8(text)) throw Refusal("is not UTF-8 text; save it as UTF-8");
  return split_list(text);
} catch (const Refusal& refusal) {
  return fail(Fault::invalid, "{} {}", file.string(), refusal.what());
}

}  // namespace watchword::config
