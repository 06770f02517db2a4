#include "server/wyoming/server.hpp"

#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/write.hpp>
#include <mutex>
#include <thread>

#include "base/log.hpp"
#include "server/wyoming/client_list.hpp"
#include "server/wyoming/conversation.hpp"

namespace watchword::wyoming {
namespace {

namespace asio = boost::asio;
using asio::ip::tcp;
using boost::system::error_code;

constexpr int max_connections = 128;
constexpr std::chrono::seconds idle_limit(60);
constexpr std::chrono::milliseconds tick_period(200);

/// Takes steps to the network thread. The service's callbacks share it, as they may outlive the server.
class Mailbox {
 public:
  explicit Mailbox(asio::io_context& context) : context_(&context) {}

  void post(std::move_only_function<void()> step) {
    const std::scoped_lock lock(mutex_);
    if (context_ != nullptr) asio::post(*context_, std::move(step));
  }

  void close() {
    const std::scoped_lock lock(mutex_);
    context_ = nullptr;
  }

 private:
  std::mutex mutex_;
  asio::io_context* context_;
};

/// Carries one conversation. It belongs to the network thread, and lives while an operation of its own is pending.
class Connection : public std::enable_shared_from_this<Connection> {
 public:
  Connection(tcp::socket socket, int& open_count) : socket_(std::move(socket)), open_count_(open_count) {
    ++open_count_;
  }
  ~Connection() { --open_count_; }

  void start(speech::Service& service, const std::shared_ptr<Mailbox>& mailbox) {
    conversation_.emplace(service, [mailbox, weak = weak_from_this()](std::move_only_function<void()> step) {
      mailbox->post([weak, step = std::move(step)]() mutable {
        const auto self = weak.lock();
        if (!self || !self->conversation_) return;
        step();
        self->advance();
      });
    });
    tick();
  }

 private:
  void advance() {
    if (!conversation_) return;
    conversation_->advance();
    if (outgoing_.empty()) write(conversation_->take_output());
    if (!reading_ && !input_ended_ && conversation_->wants_input()) read();
    if (!outgoing_.empty() || conversation_->waits_for_service()) return;
    if (input_ended_) return close();
    // Closing with bytes unread would reset the connection before the client has read why.
    if (conversation_->has_failed()) ::shutdown(socket_.native_handle(), SHUT_WR);
  }

  void read() {
    reading_ = true;
    socket_.async_read_some(asio::buffer(incoming_), [this, self = shared_from_this()](error_code error, auto count) {
      reading_ = false;
      input_ended_ = error == asio::error::eof;
      if (!conversation_ || (error && !input_ended_)) return close();
      if (!conversation_->has_failed()) last_active_ = mono_now();
      conversation_->receive({incoming_.data(), count});
      advance();
    });
  }

  void write(std::string bytes) {
    outgoing_ = std::move(bytes);
    if (outgoing_.empty()) return;
    asio::async_write(socket_, asio::buffer(outgoing_), [this, self = shared_from_this()](error_code error, auto) {
      outgoing_.clear();
      error ? close() : advance();
    });
  }

  void tick() {
    if (!conversation_) return;
    if (conversation_->waits_for_service()) {
      last_active_ = mono_now();
      // With no read pending, only a write finds out that the client has left. JSON allows spaces before an event.
      if (!reading_ && outgoing_.empty()) write(" ");
    }
    if (mono_now() - last_active_ > idle_limit) return close();
    timer_.expires_after(tick_period);
    timer_.async_wait([self = shared_from_this()](error_code) { self->tick(); });
    advance();
  }

  void close() {
    conversation_.reset();
    timer_.cancel();
    error_code ignored;
    std::ignore = socket_.close(ignored);
  }

  tcp::socket socket_;
  asio::steady_timer timer_{socket_.get_executor()};
  int& open_count_;
  std::optional<Conversation> conversation_;  ///< Empty once closed.
  std::array<char, 16 << 10> incoming_{};
  std::string outgoing_;  ///< Empty unless a write is pending.
  MonoTime last_active_ = mono_now();
  bool reading_ = false;
  bool input_ended_ = false;
};

class TcpServer final : public Server {
 public:
  TcpServer(ClientList clients, speech::Service& service) : clients_(std::move(clients)), service_(service) {}

  ~TcpServer() override {
    // This comes after the answers that are already posted.
    mailbox_->post([this] { context_.stop(); });
    mailbox_->close();
  }

  tcp::endpoint resolve(const config::Address& address) {
    return tcp::resolver(context_).resolve(address.host, std::to_string(address.port)).begin()->endpoint();
  }

  void listen(const tcp::endpoint& endpoint) {
    acceptor_ = tcp::acceptor(context_, endpoint);
    port_ = acceptor_.local_endpoint().port();
    accept();
    thread_ = std::jthread(&TcpServer::run, this);
  }

  std::uint16_t port() const override { return port_; }

 private:
  void accept() {
    if (connections_ >= max_connections) return accept_later();
    acceptor_.async_accept(peer_, [this](error_code error, tcp::socket socket) {
      if (error) return accept_later();
      admit(std::move(socket));
      accept();
    });
  }

  /// New clients wait in the kernel's backlog meanwhile.
  void accept_later() {
    pause_.expires_after(tick_period);
    pause_.async_wait([this](error_code) { accept(); });
  }

  void admit(tcp::socket socket) {
    const std::string address = peer_.address().to_string();
    if (clients_.admits(address)) {
      error_code ignored;
      std::ignore = socket.set_option(tcp::no_delay(true), ignored);
      std::make_shared<Connection>(std::move(socket), connections_)->start(service_, mailbox_);
    } else if (mono_now() >= next_warning_) {
      next_warning_ = mono_now() + std::chrono::seconds(10);
      log::warning("Wyoming: refused {}; add it to `speech.wyoming_clients` if it is yours", address);
    }
  }

  void run() {
    pthread_setname_np(pthread_self(), "wyoming");
    while (!context_.stopped()) {
      try {
        context_.run();
      } catch (const std::exception& exception) {
        log::error("a Wyoming connection failed: {}", exception.what());
      }
    }
  }

  ClientList clients_;
  speech::Service& service_;
  int connections_ = 0;
  asio::io_context context_;
  std::shared_ptr<Mailbox> mailbox_ = std::make_shared<Mailbox>(context_);
  tcp::acceptor acceptor_{context_};
  tcp::endpoint peer_;
  asio::steady_timer pause_{context_};
  MonoTime next_warning_;
  std::uint16_t port_ = 0;
  std::jthread thread_;
};

}  // namespace

Result<std::unique_ptr<Server>> Server::start(const config::Address& address, const std::vector<std::string>& clients,
                                              speech::Service& service) try {
  Result<ClientList> list = ClientList::parse(clients);
  if (!list) return std::unexpected(list.error());
  auto server = std::make_unique<TcpServer>(std::move(*list), service);
  const tcp::endpoint endpoint = server->resolve(address);
  if (!endpoint.address().is_loopback() && clients.empty()) {
    return fail(Fault::invalid,
                "Wyoming has no login, so on {} it would be open to the network; name Home Assistant's address in "
                "`speech.wyoming_clients`",
                address.host);
  }
  server->listen(endpoint);
  return server;
} catch (const boost::system::system_error& error) {
  return fail(Fault::unavailable, "cannot listen for Wyoming on {}:{}: {}; choose another address in `speech.wyoming`",
              address.host, address.port, error.code().message());
}

}  // namespace watchword::wyoming
