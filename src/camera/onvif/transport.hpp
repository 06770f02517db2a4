#pragma once

#include <stop_token>

#include "base/http_client.hpp"
#include "camera/onvif/address.hpp"

namespace watchword::onvif {

inline constexpr std::chrono::seconds call_limit{4};

/// One POST of a SOAP message, with a digest login if the camera asks for one. It takes `call_limit` at most, and
/// then fails with Fault::expired. Each has a connection of its own, since many cameras serve one at a time.
Result<HttpReply> post_soap(const std::string& url, const Login& login, const std::string& action,
                            const std::string& message, const std::stop_token& stop);

}  // namespace watchword::onvif
