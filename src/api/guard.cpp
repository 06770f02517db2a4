#include "api/guard.hpp"

#include <arpa/inet.h>

#include <algorithm>
#include <ranges>

#include "api/replies.hpp"
#include "base/format.hpp"
#include "base/text.hpp"
#include "base/url.hpp"

namespace watchword::api {
namespace {

std::string without_port(const std::string& authority) {
  if (authority.starts_with('[')) return authority.substr(1, authority.find(']') - 1);
  return authority.substr(0, authority.find(':'));
}

bool is_ip_address(const std::string& host) {
  in6_addr ignored{};
  return inet_pton(AF_INET, host.c_str(), &ignored) == 1 || inet_pton(AF_INET6, host.c_str(), &ignored) == 1;
}

/// The viewer's own files, and the health checks that balancers make, hold nothing private.
bool is_public(const Request& request) {
  return request.path.empty() || std::set<std::string>{"assets", "healthz", "readyz"}.contains(request.path[0]);
}

/// Comparing hashes takes a time that tells nothing about the secret.
bool is_secret(std::string_view given, std::string_view secret) { return sha256(given) == sha256(secret); }

}  // namespace

Guard::Guard(const config::Server& settings)
    : own_names_{"localhost", to_lower(settings.listen.host), to_lower(settings.node),
                 to_lower(settings.node) + ".local"},
      token_(settings.token),
      // Servers on one host share a browser's cookies, so the name differs with the port.
      cookie_(formatted("watchword-{}={}", settings.listen.port, sha256("session " + settings.token))) {
  for (const std::string& host : settings.hosts) listed_names_.insert(without_port(to_lower(host)));
}

std::optional<Response> Guard::refusal(const Request& request) const {
  // A foreign name that resolves to this machine would make its pages count as ours (DNS rebinding).
  const std::string authority = to_lower(field(request.headers, "host"));
  const std::string host = without_port(authority);
  if (!host.empty() && !is_ip_address(host) && !own_names_.contains(host) && !listed_names_.contains(host)) {
    return error_reply(403, formatted("\"{}\" is not a name of this server; add it to `hosts` if it is", host));
  }
  if (request.headers.contains("origin")) {
    const auto origin = parse_url(to_lower(field(request.headers, "origin")));
    if (!origin || (origin->host != authority && !listed_names_.contains(without_port(origin->host)))) {
      return error_reply(403, "pages of another origin may not use this server");
    }
  }
  if (token_.empty() || is_public(request) || has_token(request)) return std::nullopt;
  return error_reply(401, "this needs the server's token, as \"Authorization: Bearer TOKEN\"");
}

Response Guard::start_session() const {
  return {.status = 204, .headers = {{"Set-Cookie", cookie_ + "; Path=/; Max-Age=2592000; HttpOnly; SameSite=Strict"}}};
}

bool Guard::has_token(const Request& request) const {
  constexpr std::string_view scheme = "bearer ";
  const std::string authorization = field(request.headers, "authorization");
  if (to_lower(authorization).starts_with(scheme)) return is_secret(trim(authorization.substr(scheme.size())), token_);
  const std::string cookies = field(request.headers, "cookie");
  return std::ranges::any_of(std::views::split(cookies, ';'),
                             [&](auto cookie) { return is_secret(trim(std::string_view(cookie)), cookie_); });
}

}  // namespace watchword::api
