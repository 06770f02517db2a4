#include "server/http/http.hpp"

#include <algorithm>
#include <ranges>

#include "base/url.hpp"

namespace watchword::server {

std::string field(const Fields& fields, std::string_view name) {
  const auto found = fields.find(name);
  return found == fields.end() ? "" : found->second;
}

void Request::set_target(std::string_view target) {
  raw_target = target;
  const std::string_view route = target.substr(0, target.find('?'));
  for (const auto segment : std::views::split(route, '/')) {
    if (!segment.empty()) path.push_back(percent_decode(std::string_view(segment)));
  }
  std::string pairs(target.substr(std::min(route.size() + 1, target.size())));
  std::ranges::replace(pairs, '+', ' ');
  for (const auto range : std::views::split(pairs, '&')) {
    const std::string_view pair(range);
    const auto equals = std::min(pair.find('='), pair.size());
    query[percent_decode(pair.substr(0, equals))] = percent_decode(pair.substr(std::min(equals + 1, pair.size())));
  }
}

}  // namespace watchword::server
