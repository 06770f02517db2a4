#include "camera/onvif/address.hpp"

#include <algorithm>

#include "base/number.hpp"
#include "base/text.hpp"
#include "camera/onvif/xml.hpp"

namespace watchword::onvif {
namespace {

bool is_host_name(std::string_view name) {
  const bool ipv6 = name.starts_with('[') && name.ends_with(']');
  if (ipv6) name = name.substr(1, name.size() - 2);
  return !name.empty() && name.size() < 254 &&
         std::ranges::all_of(
             name,
             [ipv6](unsigned char letter) {
               return std::isalnum(letter) != 0 ||
                      std::string_view(ipv6 ? ":.%" : ".-_").contains(static_cast<char>(letter));
             });
}

}  // namespace

Login Login::or_that_of(const Url& url) const {
  const auto colon = std::min(url.userinfo.find(':'), url.userinfo.size());
  return {username.empty() ? percent_decode(url.userinfo.substr(0, colon)) : username,
          password.empty() ? percent_decode(url.userinfo.substr(std::min(colon + 1, url.userinfo.size()))) : password,
          trust};
}

std::string host_name(const Url& url) {
  const auto colon = url.host.rfind(':');
  return url.host.ends_with(']') ? url.host : url.host.substr(0, colon);
}

std::string port_suffix(const Url& url) { return url.host.substr(host_name(url).size()); }

Result<Endpoint> read_endpoint(std::string_view typed, const Login& login) {
  const std::string text(trim(typed));
  Url url = parse_url(text).value_or(*parse_url("http://" + text));
  if (url.scheme.starts_with("rtsp")) {
    return fail(Fault::invalid, "that is a stream's address; for ONVIF, give the camera's host and its web port");
  }
  if (url.scheme == "onvif") url.scheme = "http";
  if (url.host.contains("::") && !url.host.starts_with('[')) url.host = "[" + url.host + "]";
  if ((url.scheme != "http" && url.scheme != "https") || !is_host_name(host_name(url)) || !is_plain_text(text)) {
    return fail(Fault::invalid,
                "the address must be like 192.168.1.9, camera:8000 or http://camera/onvif/device_service");
  }
  if (const std::string suffix = port_suffix(url); !suffix.empty()) {
    const auto port = parse_integer(suffix.substr(1)).value_or(0);
    if (port < 1 || port > 65535) return fail(Fault::invalid, "the address's port must be a number from 1 to 65535");
  }
  Endpoint endpoint{.login = login.or_that_of(url)};
  if (!is_plain_text(endpoint.login.username) || endpoint.login.password.contains('\0')) {
    return fail(Fault::invalid, "the login holds a control character");
  }
  url.userinfo.clear();
  url.rest = url.rest.substr(0, url.rest.find('#'));
  if (url.rest.size() <= 1) url.rest = "/onvif/device_service";
  endpoint.url = url.text();
  return endpoint;
}

std::string service_url(const std::string& reached, const std::string& advertised_device,
                        const std::string& advertised) {
  const auto service = parse_url(advertised);
  if (!service) return {};
  Url url = *parse_url(reached);
  const std::string port = port_suffix(*service);
  const auto device = parse_url(advertised_device);
  if (device && !port.empty() && port != port_suffix(*device)) url.host = host_name(url) + port;
  url.rest = service->rest;
  return url.text();
}

std::string at_host(const std::string& host, const std::string& advertised) {
  const auto url = parse_url(advertised);
  return url ? Url{url->scheme, "", host + port_suffix(*url), url->rest}.text() : "";
}

}  // namespace watchword::onvif
