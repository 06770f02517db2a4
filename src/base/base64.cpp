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

}  // namespace watchword
