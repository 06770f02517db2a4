// With channel.cpp, node_link.cpp and stream_writers.cpp, the only unit that includes Beast, which is slow to compile.
#include "server/http/http_server.hpp"

#include <netinet/tcp.h>

#include <atomic>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/beast/core.hpp>
#include <boost/beast/http.hpp>
#include <boost/beast/websocket.hpp>
#include <list>
#include <thread>

#include "base/format.hpp"
#include "base/log.hpp"
#include "base/text.hpp"
#include "sched/overflow.hpp"
#include "server/http/channel.hpp"
#include "server/http/node_link.hpp"
#include "server/http/replies.hpp"
#include "server/http/stream_writers.hpp"

namespace watchword::server {
namespace {

namespace asio = boost::asio;
namespace beast = boost::beast;
namespace http = beast::http;
using asio::ip::tcp;
using beast::error_code;

constexpr std::uint64_t piece_bytes = 128 << 10;

/// Counts an open connection for as long as it lives.
using ConnectionSlot = std::unique_ptr<std::atomic<int>, decltype([](std::atomic<int>* taken) { --*taken; })>;

/// The connections that have no request in hand, oldest first. For the network thread.
using Idlers = std::list<beast::tcp_stream*>;

/// One client's connection. While a request is being answered, nothing else touches it.
class Session final : public Exchange, public std::enable_shared_from_this<Session> {
 public:
  Session(tcp::socket socket, ConnectionSlot slot, const HttpServer::Handler& handler, Idlers& idlers)
      : channel_(std::move(socket)), slot_(std::move(slot)), handler_(handler), idlers_(idlers) {}

  /// `identity` is null for plain HTTP.
  void start(std::shared_ptr<TlsIdentity> identity, bool needs_tls) {
    needs_tls_ = needs_tls;
    error_code gone;
    peer_ = stream_.socket().remote_endpoint(gone).address().to_string();
    if (!identity) return read_head();
    begin_idling();
    stream_.expires_after(client_patience);
    channel_.encrypt(std::move(identity), then(&Session::greet));
  }

  void read_head() {
    begin_idling();
    buffer_.shrink_to_fit();
    parser_.emplace();
    parser_->header_limit(HttpServer::max_header_bytes);
    parser_->body_limit(std::numeric_limits<std::uint64_t>::max());  // Each route has its own.
    stream_.expires_after(client_patience);
    http::async_read_header(channel_, buffer_, *parser_, then(&Session::dispatch));
  }

  const Request& request() const override { return request_; }

  void read_body(TakePiece take) override {
    asio::post(executor_, [self = shared_from_this(), take = std::move(take)]() mutable {
      self->take_ = std::move(take);
      self->invite_body();
    });
  }

  std::stop_token watch_client() override {
    over_ = std::stop_source();
    asio::post(executor_, [self = shared_from_this(), over = over_] {
      self->stream_.socket().async_wait(tcp::socket::wait_read, [self, over](error_code error) {
        if (!error && self->slot_ && self->is_leaving()) over.request_stop();
      });
    });
    return over_.get_token();
  }

  void respond(Response response) override {
    if (!parser_->is_done()) keep_alive_ = false;
    if (response.long_body.is_whole) {
      if (takes_chunks()) response.headers["Transfer-Encoding"] = "chunked";
      keep_alive_ = keep_alive_ && takes_chunks();
    } else if (response.status != 204) {
      response.headers["Content-Length"] = std::to_string(response.body.size() + response.long_body.bytes);
    }
    if (request_.method != "HEAD") unsent_ = std::move(response.long_body);
    outgoing_ = {head_of(response), request_.method == "HEAD" ? "" : std::move(response.body)};
    asio::post(executor_, [self = shared_from_this()] {
      self->stop_watching();
      self->write_outgoing(&Session::send_rest);
    });
  }

  std::shared_ptr<SendQueue> stream(Response head) override {
    keep_alive_ = false;
    const auto writer = std::make_shared<BodyWriter>(executor_, over_);
    if (request_.method == "HEAD") writer->close();
    asio::post(executor_, [writer, self = shared_from_this(), text = std::make_shared<std::string>(head_of(head))] {
      self->stop_watching();
      writer->start(std::move(self->channel_), std::move(self->slot_), text);
    });
    return writer;
  }

  std::shared_ptr<SendQueue> accept_websocket(Receive receive) override {
    const auto writer = std::make_shared<WebSocketWriter>(std::move(channel_), std::move(slot_), std::move(receive));
    asio::post(executor_, [writer, self = shared_from_this()] { writer->start(self->parser_->get()); });
    return writer;
  }

  std::shared_ptr<SendQueue> tunnel(NodeCall call, Response refusal) override {
    keep_alive_ = false;
    refusal.headers["Content-Length"] = std::to_string(refusal.body.size());
    const std::string text = head_of(refusal) + (request_.method == "HEAD" ? "" : refusal.body);
    const auto link = std::make_shared<Tunnel>(std::move(channel_), std::move(slot_), std::move(call), text);
    asio::post(executor_, [link] { link->start(); });
    return link;
  }

 private:
  /// One handler type for all steps keeps Beast's templates few.
  struct Step {
    std::shared_ptr<Session> self;
    void (Session::*next)();

    void operator()(error_code error, std::size_t /*bytes*/) const {
      if (error && error != http::error::need_buffer) return self->explain(error);
      std::invoke(next, self);
    }
  };

  Step then(void (Session::*next)()) { return {shared_from_this(), next}; }

  void begin_idling() { among_idlers_ = idlers_.insert(idlers_.end(), &stream_); }

  void end_idling() {
    if (among_idlers_) idlers_.erase(*std::exchange(among_idlers_, std::nullopt));
  }

  /// Bytes are the client's next request, and none are its leaving. With TLS it leaves by sending some.
  bool is_leaving() {
    char next = 0;
    return channel_.is_encrypted() || recv(stream_.socket().native_handle(), &next, 1, MSG_PEEK | MSG_DONTWAIT) <= 0;
  }

  void greet() {
    end_idling();
    if (channel_.is_encrypted()) return read_head();
    if (!needs_tls_) {
      const char first = channel_.first_byte();
      buffer_.commit(asio::buffer_copy(buffer_.prepare(1), asio::buffer(&first, 1)));
      return read_head();
    }
    parser_.emplace();
    refuse(error_reply(400, "this server uses TLS; begin its address with https://"));
  }

  void dispatch() {
    end_idling();
    const auto& message = parser_->get();
    request_ = {.method = message.method_string(),
                .wants_websocket = beast::websocket::is_upgrade(message),
                .peer = peer_,
                .encrypted = channel_.is_encrypted()};
    if (!parser_->chunked()) request_.body_bytes = parser_->content_length().value_or(0);
    request_.set_target(message.target());
    for (const auto& header : message) request_.headers[to_lower(header.name_string())] = header.value();
    keep_alive_ = message.keep_alive();
    awaits_invitation_ = beast::iequals(message[http::field::expect], "100-continue");
    handler_(shared_from_this());
  }

  void invite_body() {
    stream_.expires_after(client_patience);
    if (!std::exchange(awaits_invitation_, false)) return read_piece();
    outgoing_ = {"HTTP/1.1 100 Continue\r\n\r\n", ""};
    write_outgoing(&Session::read_piece);
  }

  void write_outgoing(void (Session::*next)()) {
    stream_.expires_after(client_patience);
    asio::async_write(channel_, std::array{asio::buffer(outgoing_[0]), asio::buffer(outgoing_[1])}, then(next));
  }

  bool takes_chunks() const { return parser_->get().version() >= 11; }

  /// Only a whole body gets the last, empty chunk, so a client can tell it from one that was broken off.
  void send_chunk(std::string piece) {
    if (piece.empty() && !unsent_.is_whole()) return stream_.close();
    if (piece.empty()) unsent_ = {};
    outgoing_ = {takes_chunks() ? formatted("{:x}\r\n", piece.size()) : "", std::move(piece)};
    if (takes_chunks()) outgoing_[1] += "\r\n";
    write_outgoing(&Session::send_rest);
  }

  void send_rest() {
    if (unsent_.bytes == 0 && !unsent_.is_whole) return finish_exchange();
    unsent_.next([self = shared_from_this()](std::string piece) {
      asio::post(self->executor_, [self, piece = std::move(piece)]() mutable {
        if (self->unsent_.is_whole) return self->send_chunk(std::move(piece));
        if (piece.empty() || piece.size() > self->unsent_.bytes) return self->stream_.close();
        self->unsent_.bytes -= piece.size();
        self->outgoing_ = {"", std::move(piece)};
        self->write_outgoing(&Session::send_rest);
      });
    });
  }

  void read_piece() {
    piece_.resize(std::min(request_.body_bytes.value_or(piece_bytes), piece_bytes));
    // Beast reads no more at a time than its buffer has room for.
    buffer_.reserve(piece_.size() / 2);
    parser_->get().body() = {.data = piece_.data(), .size = piece_.size()};
    parser_->is_done() ? hand_over_piece()
                       : http::async_read(channel_, buffer_, *parser_, then(&Session::hand_over_piece));
  }

  void hand_over_piece() {
    piece_.resize(piece_.size() - parser_->get().body().size);
    std::exchange(take_, nullptr)(std::exchange(piece_, {}), parser_->is_done());
  }

  void stop_watching() { stream_.cancel(); }

  void finish_exchange() {
    outgoing_ = {};
    unsent_ = {};
    request_ = {};
    over_ = std::stop_source(std::nostopstate);
    if (keep_alive_) return read_head();
    // Closing with bytes unread would reset the connection before the client has read why.
    ::shutdown(stream_.socket().native_handle(), SHUT_WR);
    stream_.expires_after(std::chrono::seconds(10));
    begin_idling();
    buffer_ = {};
    discard_input();
  }

  void discard_input() {
    // Nobody reads it, so all connections share it.
    static std::array<char, piece_bytes> waste;
    stream_.async_read_some(asio::buffer(waste), then(&Session::discard_input));
  }

  void refuse(Response response) {
    keep_alive_ = false;
    respond(std::move(response));
  }

  void explain(error_code error) {
    end_idling();
    take_ = nullptr;
    const bool malformed = error.category() == make_error_code(http::error::bad_method).category();
    if (!malformed || error == http::error::end_of_stream || error == http::error::partial_message) return;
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

  Channel channel_;
  beast::tcp_stream& stream_ = channel_.next_layer();  ///< Not to be used once a writer has the channel.
  const asio::any_io_executor executor_ = stream_.get_executor();
  std::string peer_;
  ConnectionSlot slot_;
  const HttpServer::Handler& handler_;
  Idlers& idlers_;
  std::optional<Idlers::iterator> among_idlers_;
  beast::flat_buffer buffer_;
  std::optional<http::request_parser<http::buffer_body>> parser_;
  Request request_;
  bool needs_tls_ = false;
  bool keep_alive_ = false;
  bool awaits_invitation_ = false;
  std::string piece_;
  TakePiece take_;
  std::stop_source over_{std::nostopstate};
  std::array<std::string, 2> outgoing_;
  LongBody unsent_;
};

}  // namespace

struct HttpServer::State {
  std::atomic<int> connections = 0;
  Handler handler;
  Idlers idlers;
  std::shared_ptr<TlsIdentity> identity;
  bool needs_tls = true;  ///< If it has an identity.
  asio::io_context context;
  tcp::acceptor acceptor{context};
  tcp::endpoint endpoint;
  asio::steady_timer pause{context};
  std::jthread thread;

  void accept() {
    if (connections >= max_connections) return make_room();
    acceptor.async_accept([this](error_code error, tcp::socket socket) {
      if (error) return accept_later();
      // A slow client's backlog belongs in its send queue, where it can be skipped, and not in the kernel.
      const int unsent_bytes = 128 << 10;
      const int enabled = 1;
      setsockopt(socket.native_handle(), IPPROTO_TCP, TCP_NOTSENT_LOWAT, &unsent_bytes, sizeof unsent_bytes);
      setsockopt(socket.native_handle(), IPPROTO_TCP, TCP_NODELAY, &enabled, sizeof enabled);
      ++connections;
      std::make_shared<Session>(std::move(socket), ConnectionSlot(&connections), handler, idlers)
          ->start(identity, needs_tls);
      accept();
    });
  }

  /// Once a new client knocks, the connection that has been idle longest makes way.
  void make_room() {
    acceptor.async_wait(tcp::acceptor::wait_read, [this](error_code error) {
      if (error || idlers.empty()) return accept_later();
      idlers.front()->close();
      asio::post(context, [this] { accept(); });
    });
  }

  /// New clients wait in the kernel's backlog meanwhile.
  void accept_later() {
    pause.expires_after(std::chrono::milliseconds(20));
    pause.async_wait([this](error_code) { accept(); });
  }

  void run() {
    pthread_setname_np(pthread_self(), "network");
    sched::forbid_caller_runs();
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

Result<> HttpServer::use_tls(const config::Tls& files) {
  return load_tls(files).transform([this](const std::shared_ptr<TlsIdentity>& identity) {
    if (!state_->thread.joinable()) state_->identity = identity;
    asio::post(state_->context, [this, identity] { state_->identity = identity; });
  });
}

void HttpServer::offer_tls(const cluster::NodeIdentity& node) {
  state_->identity = load_tls(node);
  state_->needs_tls = false;
}

void HttpServer::start(Handler handler) {
  state_->handler = std::move(handler);
  state_->acceptor.listen();
  state_->accept();
  state_->thread = std::jthread(&State::run, state_.get());
}

std::shared_ptr<SendQueue> HttpServer::read_lines(NodeCall call, std::function<bool(std::string_view)> take) {
  const auto link = std::make_shared<LineReader>(state_->context.get_executor(), std::move(call), std::move(take));
  asio::post(state_->context, [link] { link->start(); });
  return link;
}

void HttpServer::stop() {
  // Answers that are already given go out first.
  asio::post(state_->context, [this] { state_->context.stop(); });
  state_->thread = {};
}

std::uint16_t HttpServer::port() const { return state_->endpoint.port(); }

bool HttpServer::on_loopback() const { return state_->endpoint.address().is_loopback(); }

}  // namespace watchword::server
