#pragma once

#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http/buffer_body.hpp>
#include <boost/beast/websocket/stream.hpp>

#include "server/http/channel.hpp"
#include "server/http/http.hpp"

/// Answers with no set end: streamed bodies and WebSockets. Each keeps its `slot` for as long as it lives.
namespace watchword::server {

/// The longest that a client may take over one read or write.
constexpr std::chrono::seconds client_patience(30);

/// A send queue that writes one message at a time on the network thread, and lives while its client is connected.
class StreamWriter : public SendQueue, public std::enable_shared_from_this<StreamWriter> {
 protected:
  explicit StreamWriter(boost::asio::any_io_executor executor) : executor_(std::move(executor)) {}

  /// For the end of a write. It keeps the message's bytes until then.
  auto on_written(Message message = nullptr);
  auto on_gone();
  void drop();

  virtual void write(Message message, bool binary) = 0;
  virtual void close_socket() = 0;
  /// After the last message.
  virtual void say_goodbye() = 0;

  const boost::asio::any_io_executor& executor() const { return executor_; }

 private:
  void wake() override;
  void write_next();

  boost::asio::any_io_executor executor_;
};

class BodyWriter final : public StreamWriter {
 public:
  BodyWriter(const boost::asio::any_io_executor& executor, std::stop_source over)
      : StreamWriter(executor), over_(std::move(over)) {}

  void start(Channel channel, std::shared_ptr<void> slot, Message head);

 private:
  void write(Message message, bool binary) override;
  void say_goodbye() override;
  void close_socket() override;

  std::optional<Channel> channel_;
  std::shared_ptr<void> slot_;
  std::stop_source over_;
};

class WebSocketWriter final : public StreamWriter {
 public:
  WebSocketWriter(Channel channel, std::shared_ptr<void> slot, Exchange::Receive receive);

  void start(const boost::beast::http::request<boost::beast::http::buffer_body>& request);

 private:
  void allow_silence(boost::beast::websocket::stream_base::duration time);

  /// Reading also answers pings, and tells when the client has gone.
  void read();

  void write(Message message, bool binary) override;
  void say_goodbye() override;
  void close_socket() override;

  boost::beast::websocket::stream<Channel, false> socket_;
  std::shared_ptr<void> slot_;
  Exchange::Receive receive_;
  boost::beast::flat_buffer incoming_;
};

}  // namespace watchword::server
