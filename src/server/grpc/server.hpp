#pragma once

#include "access/gate.hpp"
#include "config/config.hpp"
#include "speech/service/service.hpp"

namespace watchword::rpc {

/// Serves proto/watchword/speech/v1/speech.proto, health and reflection over gRPC, until it is destroyed. Stop the
/// service first, so that calls in hand get their answers.
class Server {
 public:
  /// Calls must pass `gate`, and end when they no longer would.
  static Result<std::unique_ptr<Server>> start(const config::Address& address, std::shared_ptr<const access::Gate> gate,
                                               const std::optional<config::Tls>& tls, speech::Service& service);

  virtual ~Server() = default;

  virtual std::uint16_t port() const = 0;

  /// For the connections that are made from now on, on a server that was started with TLS. gRPC does not check
  /// the files, so give them to the HTTP server first.
  virtual Result<> use_tls(const config::Tls& files) = 0;

  /// Health checks fail from now on, while calls are still served.
  virtual void announce_stop() = 0;
};

}  // namespace watchword::rpc
