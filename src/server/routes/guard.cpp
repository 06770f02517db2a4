#include "server/routes/guard.hpp"

#include <arpa/inet.h>

#include "access/secrets.hpp"
#include "base/format.hpp"
#include "base/text.hpp"
#include "base/url.hpp"
#include "server/http/replies.hpp"

namespace watchword::server {
namespace {

std::string without_port(const std::string& authority) {
  if (authority.starts_with('[')) return authority.substr(1, authority.find(']') - 1);
  return authority.substr(0, authority.find(':'));
}

bool is_ip_address(const std::string& host) {
  in6_addr ignored{};
  return inet_pton(AF_INET, host.c_str(), &ignored) == 1 || inet_pton(AF_INET6, host.c_str(), &ignored) == 1;
}

}  // namespace

Guard::Guard(const config::Server& settings, const access::Gate& gate, bool on_loopback)
    : gate_(gate),
      on_loopback_(on_loopback),
      own_names_{"localhost", to_lower(settings.listen.host), to_lower(settings.node),
                 to_lower(settings.node) + ".local"},
      proxies_(settings.proxies),
      // Servers on one host share a browser's cookies, so the name differs with the port.
      cookie_name_(formatted("watchword-{}", settings.listen.port)),
      cookie_value_(sha256("session " + settings.token)) {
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
  if (request.is_public || identify(request)) return std::nullopt;
  if (request.query.contains("link")) return error_reply(401, "this link has been revoked, or is not whole");
  return error_reply(401, gate_.has_token() && !gate_.has_accounts()
                              ? R"(this needs the server's token, as "Authorization: Bearer TOKEN")"
                              : R"(this needs a login, or an API token as "Authorization: Bearer TOKEN")");
}

std::optional<access::Caller> Guard::identify(const Request& request) const {
  if (request.query.contains("link")) {
    return link_of(request).transform([](const access::Link& link) {
      return access::Caller{.rights = link.rights(), .max_priority = sched::Priority::low, .key_hash = link.hash};
    });
  }
  const access::Credentials credentials = credentials_of(request);
  if (auto caller = gate_.identify(credentials)) return caller;
  const bool showed_token = gate_.has_token() && !credentials.bearer() && !token_cookie(request).empty();
  return showed_token ? std::optional(access::Caller()) : std::nullopt;
}

std::optional<access::Link> Guard::link_of(const Request& request) const {
  const auto snapshot = gate_.accounts().snapshot();
  const auto found = snapshot->links.find(sha256(field(request.query, "link")));
  return found == snapshot->links.end() ? std::nullopt : std::optional(found->second);
}

Response Guard::start_session() const { return cookie_reply(cookie_name_, cookie_value_); }

std::optional<Response> Guard::end_session(const Request& request) const {
  const std::string name = token_cookie(request);
  return name.empty() ? std::nullopt : std::optional(cookie_reply(name, ""));
}

std::string Guard::token_cookie(const Request& request) const {
  const std::string cookies = field(request.headers, "cookie");
  for (const auto range : std::views::split(cookies, ';')) {
    const std::string_view cookie = trim(std::string_view(range));
    const auto equals = cookie.find('=');
    const bool ours = cookie.starts_with("watchword-") && equals != std::string_view::npos;
    if (ours && access::is_secret(cookie.substr(equals + 1), cookie_value_))
      return std::string(cookie.substr(0, equals));
  }
  return {};
}

std::string Guard::client_address(const Request& request) const {
  constexpr std::size_t longest = 45;
  constexpr std::string_view mapped = "::ffff:";
  const std::string peer = request.peer.substr(request.peer.starts_with(mapped) ? mapped.size() : 0);
  const bool trusted = peer == "::1" || peer.starts_with("127.") || std::ranges::contains(proxies_, peer);
  const std::string chain = field(request.headers, "x-forwarded-for");
  const std::string last(trim(chain.substr(chain.rfind(',') + 1)));
  const bool plausible = !last.empty() && last.size() <= longest &&
                         last.find_first_not_of("0123456789abcdefABCDEF.:") == std::string::npos;
  return trusted && plausible ? last : request.peer;
}

access::Credentials Guard::credentials_of(const Request& request) const {
  return {field(request.headers, "authorization"), field(request.headers, "cookie"), on_loopback_};
}

Response cookie_reply(const std::string& name, const std::string& value) {
  const std::chrono::seconds lifetime = value.empty() ? std::chrono::days(0) : access::Session::lifetime;
  return {.status = 204,
          .headers = {{"Set-Cookie", formatted("{}={}; Path=/; Max-Age={}; HttpOnly; SameSite=Strict", name, value,
                                               lifetime.count())}}};
}

}  // namespace watchword::server
