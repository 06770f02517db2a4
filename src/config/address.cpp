#include <algorithm>
#include <charconv>

#include "base/text.hpp"
#include "config/configuration.hpp"

namespace watchword::config {

Result<Address> parse_address(std::string_view text) {
  text = trim(text);
  const auto colon = text.rfind(':');
  std::string_view host = text.substr(0, colon == std::string_view::npos ? 0 : colon);
  const bool bracketed = host.starts_with('[') && host.ends_with(']');
  if (bracketed) host = host.substr(1, host.size() - 2);
  const std::string_view punctuation = bracketed ? ".-_:%" : ".-_";
  const auto fits = [&](char letter) {
    return std::isalnum(static_cast<unsigned char>(letter)) != 0 || punctuation.contains(letter);
  };
  if (host.empty() || !std::ranges::all_of(host, fits)) {
    return fail(Fault::invalid, "the address must be HOST:PORT, such as 127.0.0.1:{0}, 0.0.0.0:{0} or [::1]:{0}",
                Address{}.port);
  }
  Address address{.host = std::string(host)};
  const char* const end = std::to_address(text.end());
  const auto parsed = std::from_chars(text.data() + colon + 1, end, address.port);
  if (parsed.ec != std::errc() || parsed.ptr != end) {
    return fail(Fault::invalid, "the port must be a number from 0 to 65535");
  }
  return address;
}

}  // namespace watchword::config
