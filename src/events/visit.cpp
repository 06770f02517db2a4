#include "events/visit.hpp"

#include <ranges>

namespace watchword::events {
namespace {

std::vector<std::string> each_once(std::ranges::input_range auto&& names) {
  std::vector<std::string> kept;
  for (const std::string& name : names) {
    if (!std::ranges::contains(kept, name)) kept.push_back(name);
  }
  return kept;
}

}  // namespace

std::vector<std::string> Visit::labels() const { return each_once(visitors | std::views::transform(&Visitor::label)); }

bool Visit::is_group(const std::string& label) const {
  constexpr std::chrono::seconds handover(3);
  std::optional<UtcTime> last_left;
  for (const Visitor& visitor : visitors) {
    if (visitor.label != label) continue;
    if (last_left && std::min(*last_left, visitor.seen.to) - visitor.seen.from > handover) return true;
    last_left = std::max(last_left.value_or(visitor.seen.to), visitor.seen.to);
  }
  return false;
}

std::vector<std::string> Visit::zones() const {
  return each_once(visitors | std::views::transform(&Visitor::zones) | std::views::join);
}

std::vector<std::string> Visit::lines() const {
  return each_once(visitors | std::views::transform(&Visitor::lines) | std::views::join);
}

}  // namespace watchword::events
