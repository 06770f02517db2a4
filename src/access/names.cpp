#include "access/names.hpp"

#include <utf8proc.h>

#include <algorithm>
#include <memory>

#include "base/text.hpp"

namespace watchword::access {
namespace {

constexpr std::size_t longest_name = 64;

std::string mapped(std::string_view text, int options) {
  std::unique_ptr<utf8proc_uint8_t, decltype(&std::free)> result(nullptr, std::free);
  const auto length =
      utf8proc_map(reinterpret_cast<const utf8proc_uint8_t*>(std::to_address(text.begin())), std::ssize(text),
                   std::out_ptr(result), static_cast<utf8proc_option_t>(UTF8PROC_STABLE | UTF8PROC_COMPOSE | options));
  return length < 0 ? "" : std::string(reinterpret_cast<const char*>(result.get()), length);
}

}  // namespace

std::size_t count_characters(std::string_view text) {
  return std::ranges::count_if(text, [](unsigned char byte) { return (byte & 0xC0) != 0x80; });
}

bool is_one_line(std::string_view text) {
  return is_utf8(text) && std::ranges::none_of(text, [](unsigned char byte) { return byte < ' ' || byte == 0x7F; });
}

std::string composed(std::string_view text) { return mapped(text, 0); }

std::string name_key(std::string_view name) {
  return mapped(trim(name).substr(0, 16 * longest_name), UTF8PROC_CASEFOLD | UTF8PROC_IGNORE);
}

Result<std::string> checked_name(std::string_view name) {
  const auto refuse = [](std::string_view why) {
    return std::unexpected(Error{Fault::invalid, formatted("an account's name {}", why), "name"});
  };
  if (!is_one_line(trim(name))) return refuse("must be UTF-8 text with no control characters");
  if (name_key(name).empty() || count_characters(trim(name)) > longest_name) {
    return refuse(formatted("must have 1 to {} characters", longest_name));
  }
  std::string kept = composed(trim(name));
  if (kept == "." || kept == "..") return refuse("may not be \".\" or \"..\", which cannot stand in a URL");
  return kept;
}

}  // namespace watchword::access
