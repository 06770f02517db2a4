#include "server/http/channel.hpp"

#include <boost/asio/ssl.hpp>
#include <boost/beast/websocket/teardown.hpp>

#include "cluster/signature.hpp"

namespace watchword::server {

namespace ssl = boost::asio::ssl;

struct TlsIdentity {
  ssl::context context{ssl::context::tls_server};
};

Result<std::shared_ptr<TlsIdentity>> load_tls(const config::Tls& files) {
  auto identity = std::make_shared<TlsIdentity>();
  ssl::context& context = identity->context;
  SSL_CTX_set_min_proto_version(context.native_handle(), TLS1_2_VERSION);
  // Otherwise OpenSSL would ask the terminal for a locked key's passphrase.
  context.set_password_callback([](std::size_t, ssl::context::password_purpose) { return std::string(); });
  std::string step = formatted("tls.certificate {} is no readable PEM certificate", files.certificate.string());
  try {
    context.use_certificate_chain_file(files.certificate);
    step = formatted("tls.key {} is not the certificate's key, in PEM and without a passphrase", files.key.string());
    context.use_private_key_file(files.key, ssl::context::pem);
  } catch (const boost::system::system_error& error) {
    return fail(Fault::invalid, "{}: {}", step, error.code().message());
  }
  if (SSL_CTX_check_private_key(context.native_handle()) != 1) return fail(Fault::invalid, "{}", step);
  return identity;
}

std::shared_ptr<TlsIdentity> load_tls(const cluster::NodeIdentity& node) {
  auto identity = std::make_shared<TlsIdentity>();
  SSL_CTX* const context = identity->context.native_handle();
  SSL_CTX_set_min_proto_version(context, TLS1_3_VERSION);
  if (SSL_CTX_use_cert_and_key(context, node.certificate.get(), node.key.get(), nullptr, 1) != 1) {
    throw std::runtime_error("OpenSSL refused this node's certificate");
  }
  return identity;
}

struct Channel::State {
  boost::beast::tcp_stream plain;
  std::shared_ptr<TlsIdentity> identity;
  std::optional<ssl::stream<boost::beast::tcp_stream&>> tls;
  char first_byte = 0;
};

Channel::Channel(boost::asio::ip::tcp::socket socket)
    : state_(std::make_unique<State>(boost::beast::tcp_stream(std::move(socket)))) {}

Channel::Channel(Channel&&) noexcept = default;
Channel::~Channel() = default;

boost::beast::tcp_stream& Channel::next_layer() { return state_->plain; }

bool Channel::is_encrypted() const { return state_->tls.has_value(); }

char Channel::first_byte() const { return state_->first_byte; }

void Channel::encrypt(std::shared_ptr<TlsIdentity> identity, Done done) {
  constexpr char handshake_record = 0x16;
  State& state = *state_;
  state.identity = std::move(identity);
  const auto first = boost::asio::buffer(&state.first_byte, 1);
  read_some(first, [&state, first, done = std::move(done)](boost::system::error_code error, std::size_t) mutable {
    if (error || state.first_byte != handshake_record) return done(error, 0);
    state.tls.emplace(state.plain, state.identity->context);
    state.tls->async_handshake(ssl::stream_base::server, first, std::move(done));
  });
}

void Channel::encrypt_as_client(std::string pin, Done done) {
  static ssl::context context(ssl::context::tls_client);
  auto& tls = state_->tls.emplace(state_->plain, context);
  tls.async_handshake(ssl::stream_base::client,
                      [&tls, pin = std::move(pin), done = std::move(done)](boost::system::error_code error) mutable {
                        const X509* shown = error ? nullptr : SSL_get0_peer_certificate(tls.native_handle());
                        const bool known = shown != nullptr && cluster::pin_of(X509_get0_pubkey(shown)) == pin;
                        done(known ? error : boost::asio::error::access_denied, 0);
                      });
}

void Channel::finish(Done done) {
  auto finished = [done = std::move(done)](boost::system::error_code error) mutable { done(error, 0); };
  if (state_->tls) return state_->tls->async_shutdown(std::move(finished));
  boost::beast::websocket::async_teardown(boost::beast::role_type::server, state_->plain.socket(), std::move(finished));
}

void Channel::read_some(boost::asio::mutable_buffer buffer, Done done) {
  if (state_->tls) return state_->tls->async_read_some(buffer, std::move(done));
  state_->plain.async_read_some(buffer, std::move(done));
}

void Channel::write_some(const Pieces& pieces, Done done) {
  if (state_->tls) return state_->tls->async_write_some(pieces, std::move(done));
  state_->plain.async_write_some(pieces, std::move(done));
}

}  // namespace watchword::server
