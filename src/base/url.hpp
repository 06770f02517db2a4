#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace watchword {

/// A URL cut into the parts that a camera's address needs. Nothing is decoded.
struct Url {
  std::string scheme;    ///< Lower case.
  std::string userinfo;  ///< "name:password", or empty.
  std::string host;      ///< With the port, if any.
  std::string rest;      ///< The path and query.

  std::string text() const;
};

/// Empty when `text` does not start with "scheme://". People type passwords unescaped, so the login may hold
/// any character: it ends at the last "@", unless that is plainly in the path.
std::optional<Url> parse_url(std::string_view text);

/// True for the rtsp, rtsps, http and https URLs that a camera may have.
bool is_camera_url(std::string_view text);

/// A password in a URL's login, path or query.
struct UrlPassword {
  std::string place;  ///< The same in another URL that has its password in the same role.
  std::string_view text;
};

/// Puts what `replace` gives in the place of each.
std::string replace_url_passwords(std::string_view url, const std::function<std::string(const UrlPassword&)>& replace);

/// Replaces the password in a URL's login, path or query with "***".
std::string hide_url_password(std::string_view url);

/// The same for every URL in a text.
std::string hide_passwords(std::string_view text);

std::string percent_encode(std::string_view text);

/// Leaves a "%" alone when two hexadecimal digits do not follow it.
std::string percent_decode(std::string_view text);

/// A request's target, decoded.
struct RequestTarget {
  std::vector<std::string> path;                          ///< Without empty segments.
  std::map<std::string, std::string, std::less<>> query;  ///< A name that is given twice has its last value.
};

/// Never fails: a character that ought to have been escaped stands for itself.
RequestTarget parse_target(std::string_view target);

}  // namespace watchword
