#include "server/http/stream_writers.hpp"

#include <boost/asio/post.hpp>
#include <boost/asio/write.hpp>
#include <boost/beast/core/buffers_to_string.hpp>

#include "server/http/http_server.hpp"

namespace watchword::server {
namespace {

namespace asio = boost::asio;
namespace beast = boost::beast;

}  // namespace

auto StreamWriter::on_written(Message message) {
  return [self = shared_from_this(), kept = std::move(message)](beast::error_code error, std::size_t = 0) {
    error ? self->drop() : self->write_next();
  };
}

auto StreamWriter::on_gone() {
  return [self = shared_from_this()](beast::error_code, std::size_t = 0) { self->drop(); };
}

void StreamWriter::drop() {
  close();
  close_socket();
}

void StreamWriter::wake() {
  asio::post(executor_, [self = shared_from_this()] { self->write_next(); });
}

void StreamWriter::write_next() {
  Next next = take();
  if (next.message) write(std::move(next.message), next.binary);
  if (next.closed) say_goodbye();
}

void BodyWriter::start(Channel channel, std::shared_ptr<void> slot, Message head) {
  channel_.emplace(std::move(channel));
  slot_ = std::move(slot);
  write(std::move(head), false);
  channel_->next_layer().socket().async_wait(asio::ip::tcp::socket::wait_read, on_gone());
}

void BodyWriter::write(Message message, bool /*binary*/) {
  channel_->next_layer().expires_after(client_patience);
  asio::async_write(*channel_, asio::buffer(*message), on_written(message));
}

void BodyWriter::say_goodbye() {
  if (!channel_->is_encrypted()) return close_socket();
  channel_->next_layer().expires_after(client_patience);
  channel_->finish(on_gone());
}

void BodyWriter::close_socket() {
  channel_->next_layer().close();
  over_.request_stop();
}

WebSocketWriter::WebSocketWriter(Channel channel, std::shared_ptr<void> slot, Exchange::Receive receive)
    : StreamWriter(channel.get_executor()),
      socket_(std::move(channel)),
      slot_(std::move(slot)),
      receive_(std::move(receive)) {}

void WebSocketWriter::start(const beast::http::request<beast::http::buffer_body>& request) {
  beast::get_lowest_layer(socket_).expires_never();
  allow_silence(client_patience);
  socket_.auto_fragment(false);
  socket_.read_message_max(receive_ ? HttpServer::max_message_bytes : 4096);
  socket_.async_accept(request, [this, written = on_written()](beast::error_code error) {
    if (!error) read();
    written(error);
  });
}

void WebSocketWriter::allow_silence(beast::websocket::stream_base::duration time) {
  socket_.set_option(beast::websocket::stream_base::timeout{client_patience, time, true});
}

void WebSocketWriter::read() {
  allow_silence(client_patience);
  incoming_.clear();
  socket_.async_read(incoming_, [this, self = shared_from_this()](beast::error_code error, std::size_t) {
    if (error) return drop();
    if (!receive_ || is_closed()) return read();
    // While we read nothing, the client's silence is not its fault.
    allow_silence(beast::websocket::stream_base::none());
    receive_({beast::buffers_to_string(incoming_.data()), socket_.got_binary(),
              [this, self] { asio::post(executor(), [this, self] { read(); }); }});
  });
}

void WebSocketWriter::write(Message message, bool binary) {
  socket_.binary(binary);
  socket_.async_write(asio::buffer(*message), [written = on_written(message)](beast::error_code error, std::size_t) {
    // The client has said goodbye. The read that heard it still has to answer, and then drops the connection.
    if (error != asio::error::operation_aborted) written(error);
  });
}

void WebSocketWriter::say_goodbye() {
  socket_.is_open() ? socket_.async_close(beast::websocket::close_code::normal, on_gone()) : close_socket();
}

void WebSocketWriter::close_socket() {
  beast::get_lowest_layer(socket_).close();
  receive_ = nullptr;
}

}  // namespace watchword::server
