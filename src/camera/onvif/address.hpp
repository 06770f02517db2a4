#pragma once

#include "base/certificate_check.hpp"
#include "base/error.hpp"
#include "base/url.hpp"

namespace watchword::onvif {

struct Login {
  std::string username;
  std::string password;
  Trust trust;  ///< Judges the TLS certificate of whoever is to get it.

  /// Fills what is empty from the login in a URL.
  Login or_that_of(const Url& url) const;

  bool operator==(const Login& other) const { return username == other.username && password == other.password; }
};

/// A camera's device service, and who to be there.
struct Endpoint {
  std::string url;  ///< Holds no login.
  Login login;

  bool operator==(const Endpoint&) const = default;
};

/// Takes "192.168.1.9", "camera:8000" or a URL. With no path, the one that ONVIF fixes is meant.
Result<Endpoint> read_endpoint(std::string_view typed, const Login& login);

/// Url::host without its port, and that port with its colon. An IPv6 address keeps its brackets.
std::string host_name(const Url& url);
std::string port_suffix(const Url& url);

/// A camera behind NAT knows only its inner address, and a login must go to no host but the one that the user named.
/// So a service is looked for at the host of `reached`. It is at that port too, unless the camera gives it a port
/// that differs from its own in `advertised_device`.
std::string service_url(const std::string& reached, const std::string& advertised_device,
                        const std::string& advertised);

/// The advertised URL at another host, with its own port, and with no login. Empty for what is not a URL.
std::string at_host(const std::string& host, const std::string& advertised);

}  // namespace watchword::onvif
