#pragma once

#include <boost/beast/core/buffers_range.hpp>
#include <boost/beast/core/role.hpp>
#include <boost/beast/core/tcp_stream.hpp>
#include <boost/container/static_vector.hpp>

#include "base/error.hpp"
#include "config/config.hpp"

namespace watchword::cluster {
struct NodeIdentity;
}

namespace watchword::server {

/// A certificate and its key, loaded.
struct TlsIdentity;

Result<std::shared_ptr<TlsIdentity>> load_tls(const config::Tls& files);
std::shared_ptr<TlsIdentity> load_tls(const cluster::NodeIdentity& node);

/// A connection with or without TLS. As one type for both, it spares a second copy of Beast's templates.
class Channel {
 public:
  using executor_type = boost::asio::any_io_executor;  // NOLINT(readability-identifier-naming): Asio's name.
  using Done = std::move_only_function<void(boost::system::error_code, std::size_t)>;

  explicit Channel(boost::asio::ip::tcp::socket socket);
  Channel(Channel&&) noexcept;
  ~Channel();

  executor_type get_executor() { return next_layer().get_executor(); }
  boost::beast::tcp_stream& next_layer();
  bool is_encrypted() const;

  /// Shakes hands. A client that starts with anything else leaves the channel unencrypted, with first_byte() read.
  void encrypt(std::shared_ptr<TlsIdentity> identity, Done done);
  char first_byte() const;

  /// The other side of that. It fails unless the server has the key that `pin` names.
  void encrypt_as_client(std::string pin, Done done);

  /// Tells the client that nothing more comes. Without that, a TLS client takes the end for an attack.
  void finish(Done done);

  template <class Buffers, class Handler>
  void async_read_some(const Buffers& buffers, Handler&& handler) {
    const auto range = boost::beast::buffers_range_ref(buffers);
    const auto first = std::find_if(range.begin(), range.end(), [](const auto& buffer) { return buffer.size() > 0; });
    read_some(first == range.end() ? boost::asio::mutable_buffer() : *first, std::forward<Handler>(handler));
  }

  template <class Buffers, class Handler>
  void async_write_some(const Buffers& buffers, Handler&& handler) {
    Pieces pieces;
    for (const boost::asio::const_buffer buffer : boost::beast::buffers_range_ref(buffers)) {
      if (buffer.size() > 0 && pieces.size() < Pieces::capacity()) pieces.push_back(buffer);
    }
    write_some(pieces, std::forward<Handler>(handler));
  }

 private:
  using Pieces = boost::container::static_vector<boost::asio::const_buffer, 16>;

  void read_some(boost::asio::mutable_buffer buffer, Done done);
  void write_some(const Pieces& pieces, Done done);

  struct State;
  std::unique_ptr<State> state_;
};

/// Beast ends a WebSocket with this.
template <class Handler>
void async_teardown(boost::beast::role_type /*role*/, Channel& channel, Handler&& handler) {
  channel.finish([handler = std::forward<Handler>(handler)](boost::system::error_code, std::size_t) mutable {
    handler(boost::system::error_code());
  });
}

}  // namespace watchword::server
