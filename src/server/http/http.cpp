#include "server/http/http.hpp"

#include "base/url.hpp"

namespace watchword::server {

std::string field(const Fields& fields, std::string_view name) {
  const auto found = fields.find(name);
  return found == fields.end() ? "" : found->second;
}

void Request::set_target(std::string_view target) {
  raw_target = target;
  RequestTarget parts = parse_target(target);
  path = std::move(parts.path);
  query = std::move(parts.query);
}

}  // namespace watchword::server
