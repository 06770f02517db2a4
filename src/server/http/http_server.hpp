#pragma once

#include "base/error.hpp"
#include "config/config.hpp"
#include "server/http/http.hpp"

namespace watchword::cluster {
struct NodeIdentity;
}

namespace watchword::server {

/// HTTP/1.1 and WebSocket on one network thread. Exchanges and send queues must not outlive it.
class HttpServer {
 public:
  /// Runs on the network thread, and so must not wait.
  using Handler = std::function<void(const std::shared_ptr<Exchange>&)>;

  static constexpr int max_connections = 4096;
  static constexpr std::size_t max_header_bytes = std::size_t{32} << 10;
  static constexpr std::size_t max_message_bytes = std::size_t{1} << 20;  ///< On a WebSocket that takes any.

  /// Binds the address. No client can connect until start().
  static Result<std::unique_ptr<HttpServer>> listen(const config::Address& address);
  ~HttpServer();

  /// For the connections that are made from now on. A failure changes nothing.
  Result<> use_tls(const config::Tls& files);

  /// In place of use_tls(), and before start(): other nodes get TLS, and clients plain HTTP on the same port.
  void offer_tls(const cluster::NodeIdentity& node);

  void start(Handler handler);

  /// Hands over the lines of another node's answer, on the network thread, until `take` gives false or the send queue
  /// is closed. The send queue closes when they end.
  std::shared_ptr<SendQueue> read_lines(NodeCall call, std::function<bool(std::string_view)> take);

  /// Returns once the handler can no longer be called.
  void stop();

  std::uint16_t port() const;
  bool on_loopback() const;

 private:
  struct State;
  HttpServer();
  std::unique_ptr<State> state_;
};

}  // namespace watchword::server
