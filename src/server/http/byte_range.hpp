#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace watchword::server {

struct ByteRange {
  std::uint64_t first = 0;
  std::uint64_t count = 0;  ///< Zero if none of it lies in the body.

  bool operator==(const ByteRange&) const = default;
};

/// Reads a Range header (RFC 9110, 14.2) for a body of `size` bytes. Empty if it is to be ignored: absent, malformed or
/// for several ranges.
std::optional<ByteRange> parse_byte_range(std::string_view header, std::uint64_t size);

}  // namespace watchword::server
