// The only file that includes Beast, which is slow to compile.
#include "api/http_server.hpp"

#include <netinet/tcp.h>

#include <atomic>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/beast/core.hpp>
#include <boost/beast/http.hpp>
#include <boost/beast/websocket.hpp>
#include <thread>

#include "api/replies.hpp"
#include "base/format.hpp"
#include "base/log.hpp"
#include "base/text.hpp"

namespace watchword::api {
namespace {

namespace asio = boost::asio;
namespace beast = boost::beast;
namespace http = beast::http;
using asio::ip::tcp;
using beast::error_code;

constexpr std::chrono::seconds patience(30);

/// Counts an open connection for as long as it lives.
using Seat = std::unique_ptr<std::atomic<int>, decltype([](std::atomic<int>* taken) { --*taken; })>;

/// An outlet that writes one message at a time on the network thread, and lives while its client is connected.
class Pump : public Outlet, public std::enable_shared_from_this<Pump> {
 protected:
  Pump(asio::any_io_executor executor, Seat seat) : executor_(std::move(executor)), seat_(std::move(seat)) {}

  /// For the end of a write. It keeps the message's bytes until then.
  auto on_written(Message message = nullptr) {
    return [self = shared_from_this(), kept = std::move(message)](error_code error, std::size_t = 0) {
      error ? self->drop() : self->write_next();
    };
  }

  auto on_gone() {
    return [self = shared_from_this()](error_code, std::size_t = 0) { self->drop(); };
  }

  void drop() {
    close();
    close_socket();
  }

  virtual void write(Message message) = 0;
  virtual void close_socket() = 0;

 private:
  void wake() override {
    asio::post(executor_, [self = shared_from_this()] { self->write_next(); });
  }

  void write_next() {
    Next next = take();
    if (next.message) write(std::move(next.message));
    if (next.closed) close_socket();
  }

  asio::any_io_executor executor_;
  Seat seat_;
};

class BodyPump final : public Pump {
 public:
  BodyPump(beast::tcp_stream stream, Seat seat)
      : Pump(stream.get_executor(), std::move(seat)), stream_(std::move(stream)) {}

  void start(Message head) {
    write(std::move(head));
    stream_.socket().async_wait(tcp::socket::wait_read, on_gone());
  }

 private:
  void write(Message message) override {
    stream_.expires_after(patience);
    asio::async_write(stream_, asio::buffer(*message), on_written(message));
  }
  void close_socket() override { stream_.close(); }

  beast::tcp_stream stream_;
};

class WebSocketPump final : public Pump {
 public:
  WebSocketPump(beast::tcp_stream stream, Seat seat)
      : Pump(stream.get_executor(), std::move(seat)), socket_(stream.release_socket()) {}

  void start(const http::request<http::string_body>& request) {
    socket_.set_option(beast::websocket::stream_base::timeout{patience, patience, true});
    socket_.read_message_max(4096);
    socket_.async_accept(request, [this, written = on_written()](error_code error) {
      if (!error) read();
      written(error);
    });
  }

 private:
  /// Reading answers pings, and tells when the client has gone.
  void read() {
    ignored_.clear();
    socket_.async_read(ignored_,
                       [this, self = shared_from_this()](error_code error, std::size_t) { error ? drop() : read(); });
  }
  void write(Message message) override { socket_.async_write(asio::buffer(*message), on_written(message)); }
  void close_socket() override { beast::close_socket(socket_.next_layer()); }

  beast::websocket::stream<tcp::socket, false> socket_;
  beast::flat_buffer ignored_;
};

/// One client's connection. While a request is being answered, nothing else touches it.
class Session final : public Exchange, public std::enable_shared_from_this<Session> {
 public:
  Session(tcp::socket socket, Seat seat, const HttpServer::Handler& handler)
      : stream_(std::move(socket)), seat_(std::move(seat)), handler_(handler) {}

  void read_head() {
    parser_.emplace();
    parser_->header_limit(HttpServer::max_header_bytes);
    parser_->body_limit(HttpServer::max_body_bytes);
    stream_.expires_after(patience);
    http::async_read_header(stream_, buffer_, *parser_, then(&Session::invite_body));
  }

  const Request& request() const override { return request_; }

  void respond(Response response) override {
    if (response.status != 204) response.headers["Content-Length"] = std::to_string(response.body.size());
    outgoing_ = {head_of(response), request_.method == "HEAD" ? "" : std::move(response.body)};
    asio::post(stream_.get_executor(), [self = shared_from_this()] {
      self->stream_.expires_after(patience);
      const std::array buffers{asio::buffer(self->outgoing_[0]), asio::buffer(self->outgoing_[1])};
      asio::async_write(self->stream_, buffers, self->then(&Session::finish_exchange));
    });
  }

  std::shared_ptr<Outlet> stream(Response head) override {
    keep_alive_ = false;
    const auto executor = stream_.get_executor();
    const auto pump = std::make_shared<BodyPump>(std::move(stream_), std::move(seat_));
    if (request_.method == "HEAD") pump->close();
    asio::post(executor, [pump, text = std::make_shared<std::string>(head_of(head))] { pump->start(text); });
    return pump;
  }

  std::shared_ptr<Outlet> accept_websocket() override {
    const auto executor = stream_.get_executor();
    const auto pump = std::make_shared<WebSocketPump>(std::move(stream_), std::move(seat_));
    asio::post(executor, [pump, self = shared_from_this()] { pump->start(self->parser_->get()); });
    return pump;
  }

 private:
  /// One handler type for all steps keeps Beast's templates few.
  struct Step {
    std::shared_ptr<Session> self;
    void (Session::*next)();

    void operator()(error_code error, std::size_t /*bytes*/) const {
      error ? self->explain(error) : std::invoke(next, self);
    }
  };

  Step then(void (Session::*next)()) { return {shared_from_this(), next}; }

  void invite_body() {
    if (!beast::iequals(parser_->get()[http::field::expect], "100-continue")) return read_body();
    outgoing_ = {"HTTP/1.1 100 Continue\r\n\r\n", ""};
    asio::async_write(stream_, std::array{asio::buffer(outgoing_[0]), asio::buffer(outgoing_[1])},
                      then(&Session::read_body));
  }

  void read_body() { http::async_read(stream_, buffer_, *parser_, then(&Session::dispatch)); }

  void dispatch() {
    auto& message = parser_->get();
    request_ = {.method = message.method_string(),
                .body = std::move(message.body()),
                .wants_websocket = beast::websocket::is_upgrade(message)};
    request_.set_target(message.target());
    for (const auto& header : message) request_.headers[to_lower(header.name_string())] = header.value();
    keep_alive_ = message.keep_alive();
    handler_(shared_from_this());
  }

  void finish_exchange() {
    outgoing_ = {};
    request_ = {};
    if (keep_alive_) return read_head();
    // Closing with bytes unread would reset the connection before the client has read why.
    ::shutdown(stream_.socket().native_handle(), SHUT_WR);
    stream_.expires_after(std::chrono::seconds(2));
    discard_input();
  }

  void discard_input() {
    buffer_.clear();
    stream_.async_read_some(buffer_.prepare(std::size_t{16} << 10), then(&Session::discard_input));
  }

  void refuse(Response response) {
    keep_alive_ = false;
    respond(std::move(response));
  }

  void explain(error_code error) {
    const bool malformed = error.category() == make_error_code(http::error::bad_method).category();
    if (!malformed || error == http::error::end_of_stream || error == http::error::partial_message) return;
    if (error == http::error::body_limit) return refuse(error_reply(413, "a request's body may be 1 MiB at most"));
    if (error == http::error::header_limit) return refuse(error_reply(431, "a request's head may be 32 KiB at most"));
    refuse(error_reply(400, "not an HTTP/1.1 request: " + error.message()));
  }

  std::string head_of(Response& response) const {
    if (!response.content_type.empty()) response.headers["Content-Type"] = response.content_type;
    response.headers.insert({{"Connection", keep_alive_ ? "keep-alive" : "close"},
                             {"Cache-Control", "no-store"},
                             {"X-Content-Type-Options", "nosniff"},
                             {"Cross-Origin-Resource-Policy", "same-origin"}});
    const std::string_view reason = http::obsolete_reason(http::int_to_status(response.status));
    std::string head = formatted("HTTP/1.1 {} {}\r\n", response.status, reason);
    for (const auto& [name, value] : response.headers) head += formatted("{}: {}\r\n", name, value);
    return head + "\r\n";
  }

  beast::tcp_stream stream_;
  Seat seat_;
  const HttpServer::Handler& handler_;
  beast::flat_buffer buffer_;
  std::optional<http::request_parser<http::string_body>> parser_;
  Request request_;
  bool keep_alive_ = false;
  std::array<std::string, 2> outgoing_;
};

}  // namespace

struct HttpServer::State {
  std::atomic<int> connections = 0;
  Handler handler;
  asio::io_context context;
  tcp::acceptor acceptor{context};
  tcp::endpoint endpoint;
  asio::steady_timer pause{context};
  std::jthread thread;

  void accept() {
    if (connections >= max_connections) return accept_later();
    acceptor.async_accept([this](error_code error, tcp::socket socket) {
      if (error) return accept_later();
      // A slow client's backlog belongs in its outlet, where it can be skipped, and not in the kernel.
      const int unsent_bytes = 128 << 10;
      const int enabled = 1;
      setsockopt(socket.native_handle(), IPPROTO_TCP, TCP_NOTSENT_LOWAT, &unsent_bytes, sizeof unsent_bytes);
      setsockopt(socket.native_handle(), IPPROTO_TCP, TCP_NODELAY, &enabled, sizeof enabled);
      ++connections;
      std::make_shared<Session>(std::move(socket), Seat(&connections), handler)->read_head();
      accept();
    });
  }

  /// New clients wait in the kernel's backlog meanwhile.
  void accept_later() {
    pause.expires_after(std::chrono::milliseconds(100));
    pause.async_wait([this](error_code) { accept(); });
  }

  void run() {
    pthread_setname_np(pthread_self(), "network");
    while (!context.stopped()) {
      try {
        context.run();
      } catch (const std::exception& exception) {
        log::error("a connection failed: {}", exception.what());
      }
    }
  }
};

Result<std::unique_ptr<HttpServer>> HttpServer::listen(const config::Address& address) try {
  std::unique_ptr<HttpServer> server(new HttpServer);
  State& state = *server->state_;
  const auto found = tcp::resolver(state.context).resolve(address.host, std::to_string(address.port));
  const tcp::endpoint wanted = found.begin()->endpoint();
  // Listening is left to start(), so that an address which the caller refuses is never open.
  state.acceptor.open(wanted.protocol());
  state.acceptor.set_option(tcp::acceptor::reuse_address(true));
  state.acceptor.bind(wanted);
  state.endpoint = state.acceptor.local_endpoint();
  return server;
} catch (const boost::system::system_error& error) {
  return fail(Fault::unavailable, "cannot listen on {}:{}: {}; choose another address with --listen", address.host,
              address.port, error.code().message());
}

HttpServer::HttpServer() : state_(std::make_unique<State>()) {}

HttpServer::~HttpServer() { stop(); }

void HttpServer::start(Handler handler) {
  state_->handler = std::move(handler);
  state_->acceptor.listen();
  state_->accept();
  state_->thread = std::jthread(&State::run, state_.get());
}

void HttpServer::stop() {
  state_->context.stop();
  state_->thread = {};
}

std::uint16_t HttpServer::port() const { return state_->endpoint.port(); }

bool HttpServer::on_loopback() const { return state_->endpoint.address().is_loopback(); }

}  // namespace watchword::api
