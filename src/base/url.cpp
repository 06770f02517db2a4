#include "base/url.hpp"

#include <algorithm>
#include <array>
#include <charconv>

#include "base/format.hpp"
#include "base/text.hpp"

namespace watchword {
namespace {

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

void hide_login(std::string& login) {
  if (const auto colon = login.find(':'); colon != none) login.replace(colon + 1, none, hidden);
}

/// Many cameras take the login in the path or query, as in "/user=admin&password=secret&channel=1".
void hide_parameters(std::string& rest) {
  constexpr std::array<std::string_view, 10> names{
      "password=", "passwd=", "pass=", "pwd=", "pas=", "psw=", "token=", "secret=", "auth=", "key="};
  for (const std::string_view name : names) {
    for (auto at = to_lower(rest).find(name); at != none; at = to_lower(rest).find(name, at + 1)) {
      const auto start = at + name.size();
      rest.replace(start, rest.find('&', start) - start, hidden);
    }
  }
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

std::string hide_url_password(std::string_view url) {
  auto parts = parse_url(url);
  if (!parts) return std::string(url);
  hide_login(parts->userinfo);
  // A relay's URL may hold the camera's, as in "/stream?src=rtsp://name:password@camera".
  std::string& rest = parts->rest;
  for (auto at = rest.find("://"); at != none; at = rest.find("://", at + 1)) {
    const auto end = find_login_end(std::string_view(rest).substr(at + 3));
    if (end == none) continue;
    std::string login = rest.substr(at + 3, end);
    hide_login(login);
    rest.replace(at + 3, end, login);
  }
  hide_parameters(rest);
  return parts->text();
}

std::string hide_passwords(std::string_view text) {
  std::string shown;
  for (auto separator = text.find("://"); separator != none; separator = text.find("://")) {
    auto start = separator;
    while (start > 0 && is_scheme_character(text[start - 1])) --start;
    const auto end = find_url_end(text, separator + 3);
    shown += text.substr(0, start);
    shown += hide_url_password(text.substr(start, end - start));
    text.remove_prefix(end);
  }
  return shown += text;
}

std::string percent_encode(std::string_view text) {
  std::string encoded;
  for (const unsigned char letter : text) {
    if (std::isalnum(letter) != 0 || std::string_view("-._~").contains(static_cast<char>(letter))) {
      encoded += static_cast<char>(letter);
    } else {
      encoded += formatted("%{:02X}", letter);
    }
  }
  return encoded;
}

std::string percent_decode(std::string_view text) {
  std::string decoded;
  for (std::size_t at = 0; at < text.size(); ++at) {
    unsigned char value = 0;
    const char* digits = text.data() + at + 1;
    const bool escaped =
        text[at] == '%' && at + 2 < text.size() && std::from_chars(digits, digits + 2, value, 16).ptr == digits + 2;
    decoded += escaped ? static_cast<char>(value) : text[at];
    if (escaped) at += 2;
  }
  return decoded;
}

}  // namespace watchword
