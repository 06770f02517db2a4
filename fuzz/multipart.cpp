// The first line is the content type, and the rest the body. How the body is cut must make no difference.
#include "base/multipart.hpp"

#include <optional>

#include "harness.hpp"

namespace watchword::fuzz {
namespace {

std::optional<std::string> parts_of(std::string_view type, std::string_view body, std::size_t piece) {
  std::string seen;
  const auto note = [&](std::string_view text) {
    seen += text;
    return Result<>();
  };
  auto reader = MultipartReader::create(
      type, {[&](const std::string& name, const std::string& file) { return note("<" + name + file + ">"); }, note});
  for (std::size_t at = 0; reader && at < body.size(); at += piece) {
    if (!reader->feed(body.substr(at, piece))) return std::nullopt;
  }
  return reader && reader->finish() ? std::optional(seen) : std::nullopt;
}

}  // namespace

void try_input(std::string_view input) {
  const std::string_view type = input.substr(0, input.find('\n'));
  const std::string_view body = input.substr(std::min(type.size() + 1, input.size()));
  require(parts_of(type, body, body.size()) == parts_of(type, body, 1 + input.size() % 13));
}

}  // namespace watchword::fuzz
