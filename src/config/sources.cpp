#include "config/sources.hpp"

#include <cstdlib>

#include "base/format.hpp"
#include "base/url.hpp"
#include "config/field.hpp"
#include "config/node.hpp"

namespace watchword::config {
namespace {

std::vector<std::string> name_candidates(const std::string& source) {
  const auto url = parse_url(source);
  if (!url) return {std::filesystem::path(source).stem().string()};
  std::string path = url->rest.substr(0, url->rest.find_first_of("?#"));
  path.erase(path.find_last_not_of('/') + 1);
  const std::string last = percent_decode(path.substr(path.rfind('/') + 1));
  const bool bracketed = url->host.starts_with('[');
  const std::string host =
      bracketed ? url->host.substr(1, url->host.find(']') - 1) : url->host.substr(0, url->host.find(':'));
  // Some cameras take their login in the path.
  const std::string bare = url->scheme + "://" + url->userinfo.substr(0, url->userinfo.find(':')) + "@host" + path;
  if (percent_decode(path).contains('=') || !hide_url_password(bare).ends_with(path.substr(path.rfind('/') + 1)))
    return {host};
  return {last, host};
}

}  // namespace

std::filesystem::path resolve_path(const std::string& text, const std::filesystem::path& folder) {
  const char* home = std::getenv("HOME");
  if (text.starts_with("~/") && home != nullptr) return (folder / (home + text.substr(1))).lexically_normal();
  return (folder / text).lexically_normal();
}

std::optional<std::string> url_fault(const std::string& url) {
  if (!is_camera_url(url)) return "must be an rtsp://, rtsps://, http:// or https:// address with a host";
  const Url parts = *parse_url(url);
  const bool may_hold_login = !parts.userinfo.empty() || parts.host.contains(':');
  if (may_hold_login && parts.rest.substr(0, parts.rest.find('=')).contains('@')) {
    return R"(does not show where its password ends; write "/" in a password as %2F, and "@" in a path as %40)";
  }
  return std::nullopt;
}

std::string resolve_source(const std::string& text, const std::filesystem::path& folder) {
  constexpr std::string_view file_scheme = "file://";
  if (text.starts_with("file:///")) return percent_decode(text.substr(file_scheme.size()));
  if (text.contains("://")) {
    if (const auto fault = url_fault(text)) throw Refusal(*fault);
    return text;
  }
  std::string path = resolve_path(text, folder).string();
  // Later messages would show the "path", and with it any password.
  if (text.find_first_of(":@=") != std::string::npos && is_missing_file(path)) {
    throw Refusal("is neither a file nor an address; an address starts with rtsp://, rtsps://, http:// or https://");
  }
  return path;
}

bool is_missing_file(const std::string& source) {
  std::error_code ignored;
  return !parse_url(source) &&
         (!std::filesystem::exists(source, ignored) || std::filesystem::is_directory(source, ignored));
}

std::string name_source(const std::string& source, const std::function<bool(const std::string&)>& taken) {
  std::string stem = "camera";
  for (const std::string& candidate : name_candidates(source)) {
    if (!id_fault(candidate) && !id_fault(candidate + "-1000")) {
      stem = candidate;
      break;
    }
  }
  std::string name = stem;
  for (int number = 2; taken(name); ++number) name = formatted("{}-{}", stem, number);
  return name;
}

}  // namespace watchword::config
