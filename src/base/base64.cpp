#include "base/base64.hpp"

#include <sodium.h>

namespace watchword {

std::string to_base64(std::string_view bytes) {
  std::string text(sodium_base64_encoded_len(bytes.size(), sodium_base64_VARIANT_ORIGINAL) - 1, ' ');
  sodium_bin2base64(text.data(), text.size() + 1,
                    reinterpret_cast<const unsigned char*>(std::to_address(bytes.begin())), bytes.size(),
                    sodium_base64_VARIANT_ORIGINAL);
  return text;
}

std::optional<std::string> from_base64(std::string_view text) {
  std::string bytes(text.size(), '\0');
  std::size_t length = 0;
  const int status =
      sodium_base642bin(reinterpret_cast<unsigned char*>(bytes.data()), bytes.size(), std::to_address(text.begin()),
                        text.size(), "\r\n", &length, nullptr, sodium_base64_VARIANT_ORIGINAL);
  bytes.resize(length);
  return status == 0 ? std::optional(std::move(bytes)) : std::nullopt;
}

}  // namespace watchword
