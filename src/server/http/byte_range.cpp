#include "server/http/byte_range.hpp"

#include <algorithm>
#include <limits>

#include "base/number.hpp"
#include "base/text.hpp"

namespace watchword::server {
namespace {

std::optional<std::uint64_t> byte_position(std::string_view digits) {
  if (digits.empty() || digits.find_first_not_of("0123456789") != std::string_view::npos) return std::nullopt;
  return parse_integer(digits).value_or(std::numeric_limits<std::int64_t>::max());
}

}  // namespace

std::optional<ByteRange> parse_byte_range(std::string_view header, std::uint64_t size) {
  constexpr std::string_view unit = "bytes=";
  const auto dash = header.find('-');
  if (!to_lower(header).starts_with(unit) || dash == std::string_view::npos) return std::nullopt;
  const std::string_view before = trim(header.substr(unit.size(), dash - unit.size()));
  const std::string_view after = trim(header.substr(dash + 1));
  const auto first = byte_position(before);
  const auto last = byte_position(after);
  if (before.empty() && last) return ByteRange{size - std::min(size, *last), std::min(size, *last)};
  if (!first || (!after.empty() && last < first)) return std::nullopt;
  if (*first >= size) return ByteRange{};
  return ByteRange{*first, std::min(last.value_or(size), size - 1) - *first + 1};
}

}  // namespace watchword::server
