// How the bytes are cut must make no difference, and what was read must be read again once it is written.
#include "harness.hpp"
#include "server/wyoming/framing.hpp"

namespace watchword::fuzz {
namespace {

std::vector<wyoming::Event> events_of(std::string_view bytes, std::size_t piece) {
  wyoming::Decoder decoder;
  std::vector<wyoming::Event> events;
  for (std::size_t at = 0; at < bytes.size(); at += piece) {
    decoder.append(bytes.substr(at, piece));
    auto next = decoder.next();
    for (; next && *next; next = decoder.next()) events.push_back(**next);
    if (!next) break;
  }
  return events;
}

}  // namespace

void try_input(std::string_view input) {
  const auto events = events_of(input, input.size());
  require(events == events_of(input, 1 + input.size() % 13));
  for (const wyoming::Event& event : events) require(events_of(encode(event), 1000) == std::vector{event});
}

}  // namespace watchword::fuzz
