#include "base/url.hpp"

#include <algorithm>
#include <array>
#include <boost/url/encode.hpp>
#include <boost/url/parse_path.hpp>
#include <boost/url/parse_query.hpp>
#include <boost/url/rfc/pchars.hpp>
#include <boost/url/rfc/unreserved_chars.hpp>
#include <utility>
#include <vector>

#include "base/text.hpp"

namespace watchword {
namespace {

namespace urls = boost::urls;

constexpr std::string_view hidden = "***";
constexpr auto none = std::string_view::npos;

bool is_scheme_character(unsigned char letter) {
  return std::isalnum(letter) != 0 || letter == '+' || letter == '-' || letter == '.';
}

bool is_host_and_port(std::string_view text) {
  const auto colon = text.rfind(':');
  if (colon == none || text.ends_with(']')) return true;
  return colon + 1 < text.size() && text.find_first_not_of("0123456789", colon + 1) == none;
}

/// Where the "@" that ends the login is, if there is a login.
std::size_t find_login_end(std::string_view address) {
  // The first stretch before a "/" that ends in a plausible host decides.
  for (std::size_t end = 0;; ++end) {
    end = address.find('/', end);
    const std::string_view authority = address.substr(0, end);
    const auto at = authority.rfind('@');
    const std::string_view host = at == none ? authority : authority.substr(at + 1);
    if (end == none || (!host.contains('/') && is_host_and_port(host))) return at;
  }
}

/// Where the URL whose address starts at `start` ends, in running text.
std::size_t find_url_end(std::string_view text, std::size_t start) {
  constexpr std::string_view stops = " \n\"";
  const auto end = std::min(text.find_first_of(stops, start), text.size());
  const std::string_view address = text.substr(start, end - start);
  if (address.contains('@') || is_host_and_port(address.substr(0, address.find('/')))) return end;
  // "name:pass" is no host, so the password goes on past a space or a quote.
  const auto at = text.find('@', end);
  if (at >= std::min(text.find('\n', start), text.find("://", end))) return end;
  return std::min(text.find_first_of(stops, at), text.size());
}

/// Where a password is in the path and query.
struct Stretch {
  std::size_t start;
  std::size_t end;
  std::string place;
};

std::size_t find_any(std::string_view text, std::size_t from, std::initializer_list<std::string_view> marks) {
  std::size_t first = text.size();
  for (const std::string_view mark : marks) first = std::min(first, text.find(mark, from));
  return first;
}

/// Many cameras take the login as parameters, as in "/user=admin&password=secret&channel=1".
void find_parameters(std::string_view rest, std::vector<Stretch>& found) {
  constexpr std::array<std::string_view, 17> endings{"password", "passwd", "pword", "passcode", "passphrase", "pass",
                                                     "pwd",      "pswd",   "pas",   "psw",      "pw",         "pin",
                                                     "token",    "secret", "auth",  "key",      "credentials"};
  const bool has_short_login = rest.contains("?u=") || rest.contains("&u=");
  for (const std::string_view sign : {"=", "%3d"}) {
    for (auto at = rest.find(sign); at != none; at = rest.find(sign, at + 1)) {
      const auto first = rest.find_last_of("/?&;_", at) + 1;
      const std::string_view name = rest.substr(first, at - first);
      const auto is_ending = [&](std::string_view ending) { return name.ends_with(ending); };
      if (std::ranges::none_of(endings, is_ending) && !(name == "p" && has_short_login)) continue;
      const auto start = at + sign.size();
      found.push_back({start, find_any(rest, start, {"&", "_channel=", "_stream="}), std::string(name) + "="});
    }
  }
}

/// Others take it as parts of the path, as in "/0/admin:secret/main", "/admin/secret/1" or "/password/secret".
void find_path_logins(std::string_view rest, std::string_view user, std::vector<Stretch>& found) {
  const std::string_view path = rest.substr(0, rest.find('?'));
  for (auto slash = path.find('/'); slash != none; slash = path.find('/', slash + 1)) {
    const auto mark = path.find_first_of("/:", slash + 1);
    if (mark == none) return;
    const std::string_view name = path.substr(slash + 1, mark - slash - 1);
    const auto end = find_any(path, mark + 1, {"/"});
    const bool after_user = (is_among(name, {"admin", "root"}) || (name == user && !user.empty())) &&
                            (path[mark] == ':' || end < path.size());
    if (after_user || is_among(name, {"password", "passwd", "pwd"})) found.push_back({mark + 1, end, "/"});
  }
}

/// A relay's URL may hold the camera's, as in "/stream?src=rtsp://name:password@camera", encoded or not.
void find_inner_logins(std::string_view rest, std::vector<Stretch>& found) {
  const auto add = [&](std::size_t start, std::size_t at_sign, std::string_view colon) {
    const auto mark = rest.find(colon, start);
    if (at_sign == none || mark >= at_sign) return;
    const std::string_view host = rest.substr(at_sign, find_any(rest, at_sign, {"/", "%2f", "&"}) - at_sign);
    found.push_back({mark + colon.size(), at_sign, std::string(host)});
  };
  for (auto at = rest.find("://"); at != none; at = rest.find("://", at + 1)) {
    if (const auto end = find_login_end(rest.substr(at + 3)); end != none) add(at + 3, at + 3 + end, ":");
  }
  constexpr std::string_view encoded = "%3a%2f%2f";
  for (auto at = rest.find(encoded); at != none; at = rest.find(encoded, at + 1)) {
    add(at + encoded.size(), rest.substr(0, rest.find('&', at)).rfind("%40"), "%3a");
  }
}

/// Libraries also quote a path without its scheme and host.
std::string hide_bare_parameters(std::string_view text) {
  std::string shown(text);
  if (!text.contains('=')) return shown;
  for (const std::string_view name : {"password=", "passwd=", "pwd="}) {
    for (auto at = to_lower(shown).find(name); at != none; at = to_lower(shown).find(name, at + 1)) {
      const auto start = at + name.size();
      shown.replace(start, shown.find_first_of("& \n\"", start) - start, hidden);
    }
  }
  return shown;
}

/// Boost.URL refuses what people and simple clients leave unescaped, such as a space or a lone "%".
std::string escape_strays(std::string_view text) {
  std::string escaped;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const bool allowed = text[at] == '%' ? urls::make_pct_string_view(text.substr(at, 3)).has_value()
                                         : text[at] == '/' || urls::pchars(text[at]);
    escaped += allowed ? std::string(1, text[at]) : percent_encode(text.substr(at, 1));
  }
  return escaped;
}

}  // namespace

std::string Url::text() const { return scheme + "://" + (userinfo.empty() ? "" : userinfo + "@") + host + rest; }

std::optional<Url> parse_url(std::string_view text) {
  const auto separator = text.find("://");
  if (separator == none || separator == 0 || !std::ranges::all_of(text.substr(0, separator), is_scheme_character)) {
    return std::nullopt;
  }
  Url url{.scheme = to_lower(text.substr(0, separator))};
  std::string_view address = text.substr(separator + 3);
  if (const auto at = find_login_end(address); at != none) {
    url.userinfo = address.substr(0, at);
    address.remove_prefix(at + 1);
  }
  url.host = address.substr(0, address.find_first_of("/?#"));
  url.rest = address.substr(url.host.size());
  return url;
}

bool is_camera_url(std::string_view text) {
  const auto url = parse_url(text);
  return url && !url->host.empty() &&
         std::ranges::contains(std::array<std::string_view, 4>{"rtsp", "rtsps", "http", "https"}, url->scheme) &&
         std::ranges::none_of(text, [](unsigned char letter) { return std::iscntrl(letter) != 0; });
}

std::string replace_url_passwords(std::string_view url, const std::function<std::string(const UrlPassword&)>& replace) {
  auto parts = parse_url(url);
  if (!parts) return std::string(url);
  const auto colon = parts->userinfo.find(':');
  const std::string user = parts->userinfo.substr(0, colon);
  if (colon != none) parts->userinfo = user + ":" + replace({":", std::string_view(parts->userinfo).substr(colon + 1)});

  const std::string rest = std::exchange(parts->rest, {});
  const std::string lowered = to_lower(rest);
  std::vector<Stretch> found;
  find_inner_logins(lowered, found);
  find_parameters(lowered, found);
  find_path_logins(lowered, to_lower(user), found);
  std::ranges::stable_sort(found, {}, &Stretch::start);
  std::size_t done = 0;
  for (auto next = found.begin(); next != found.end();) {
    Stretch stretch = *next;
    for (++next; next != found.end() && next->start <= stretch.end; ++next)
      stretch.end = std::max(stretch.end, next->end);
    parts->rest += rest.substr(done, stretch.start - done);
    parts->rest += replace({stretch.place, std::string_view(rest).substr(stretch.start, stretch.end - stretch.start)});
    done = stretch.end;
  }
  parts->rest += rest.substr(done);
  // The scheme keeps its case, so that replacing nothing changes nothing.
  parts->scheme = url.substr(0, parts->scheme.size());
  return parts->text();
}

std::string hide_url_password(std::string_view url) {
  return replace_url_passwords(url, [](const UrlPassword&) { return std::string(hidden); });
}

std::string hide_passwords(std::string_view text) {
  std::string shown;
  for (auto separator = text.find("://"); separator != none; separator = text.find("://")) {
    auto start = separator;
    while (start > 0 && is_scheme_character(text[start - 1])) --start;
    const auto end = find_url_end(text, separator + 3);
    shown += hide_bare_parameters(text.substr(0, start));
    shown += hide_url_password(text.substr(start, end - start));
    text.remove_prefix(end);
  }
  return shown += hide_bare_parameters(text);
}

std::string percent_encode(std::string_view text) { return urls::encode(text, urls::unreserved_chars); }

std::string percent_decode(std::string_view text) { return urls::pct_string_view(escape_strays(text)).decode(); }

RequestTarget parse_target(std::string_view target) {
  const std::string_view route = target.substr(0, target.find('?'));
  // Without the slashes, Boost.URL would drop a leading "." segment.
  const std::string path = "//" + escape_strays(route);
  const std::string query = escape_strays(target.substr(std::min(route.size() + 1, target.size())));
  RequestTarget parts;
  for (const urls::pct_string_view segment : urls::parse_path(path).value()) {
    if (!segment.empty()) parts.path.push_back(segment.decode());
  }
  const urls::encoding_opts plus_is_space(true);
  for (const urls::param_pct_view pair : urls::parse_query(query).value()) {
    parts.query[pair.key.decode(plus_is_space)] = pair.value.decode(plus_is_space);
  }
  return parts;
}

}  // namespace watchword
