#pragma once

#include "config/config.hpp"
#include "speech/service/service.hpp"

namespace watchword::wyoming {

/// Serves speech to text to Home Assistant, on a network thread of its own, until it is destroyed. Stop the service
/// first, so that requests in hand get their answers.
class Server {
 public:
  /// The protocol has no login. So only loopback, and the addresses or networks in `clients`, may connect; listening
  /// beyond loopback with no `clients` is refused.
  static Result<std::unique_ptr<Server>> start(const config::Address& address, const std::vector<std::string>& clients,
                                               speech::Service& service);
  virtual ~Server() = default;

  virtual std::uint16_t port() const = 0;
};

}  // namespace watchword::wyoming
