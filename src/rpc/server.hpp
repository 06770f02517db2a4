#pragma once

#include "access/gate.hpp"
#include "config/config.hpp"
#include "speech/service.hpp"

namespace watchword::rpc {

/// Serves proto/watchword/speech/v1/speech.proto, health and reflection over gRPC, until it is destroyed. Stop the
/// service first, so that calls in hand get their answers.
class Server {
 public:
  /// Calls must bring `token` as a bearer token, unless it is empty; then only loopback may be listened on.
  static Result<std::unique_ptr<Server>> start(const config::Address& address, const std::string& token,
                                               speech::Service& service);

  /// Calls must pass `gate`.
  static Result<std::unique_ptr<Server>> start(const config::Address& address, std::shared_ptr<const access::Gate> gate,
                                               const std::optional<config::Tls>& tls, speech::Service& service);

  virtual ~Server() = default;

  virtual std::uint16_t port() const = 0;

  /// Health checks fail from now on, while calls are still served.
  virtual void announce_stop() {}
};

}  // namespace watchword::rpc
