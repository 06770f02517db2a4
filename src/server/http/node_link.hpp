#pragma once

#include <boost/asio/ip/tcp.hpp>

#include "server/http/channel.hpp"
#include "server/http/http.hpp"

/// Connections to other nodes, on the network thread.
namespace watchword::server {

/// Sends one request, and hands over the answer's bytes as they come. As a send queue, it can only be closed.
class NodeLink : public SendQueue, public std::enable_shared_from_this<NodeLink> {
 public:
  NodeLink(const boost::asio::any_io_executor& executor, NodeCall call);

  void start();

 protected:
  using Piece = std::array<char, 32 << 10>;

  /// The request has been sent.
  virtual void connected() = 0;
  virtual void take_answer(std::string_view bytes) = 0;

  /// Called once: the node has finished or failed, or the send queue was closed.
  virtual void ended() {}

  /// The next piece goes to take_answer().
  void read_answer(std::optional<Duration> patience);
  void end();

  Channel& node() { return node_; }

 private:
  void wake() override;
  void send_request();

  /// Ends the link on an error.
  template <class Step>
  auto then(Step next);

  NodeCall call_;
  boost::asio::any_io_executor executor_;
  boost::asio::ip::tcp::resolver resolver_;
  Channel node_;
  Piece piece_{};
  bool over_ = false;
};

/// Passes bytes both ways. Each side is read only as fast as the other takes them.
class Tunnel final : public NodeLink {
 public:
  /// `slot` is kept for as long as the client is. `refusal` is a whole answer.
  Tunnel(Channel client, std::shared_ptr<void> slot, NodeCall call, std::string refusal);

 private:
  void connected() override;
  void take_answer(std::string_view bytes) override;
  void ended() override;
  void read_client();
  void dismiss_client();

  Channel client_;
  std::shared_ptr<void> slot_;
  std::string refusal_;  ///< Empty once the node has answered.
  std::array<char, 4096> from_client_{};
  bool writing_ = false;
};

/// Hands over each line of an answer's body, for as long as `take` gives true.
class LineReader final : public NodeLink {
 public:
  using TakeLine = std::function<bool(std::string_view)>;

  LineReader(const boost::asio::any_io_executor& executor, NodeCall call, TakeLine take)
      : NodeLink(executor, std::move(call)), take_(std::move(take)) {}

 private:
  void connected() override { read_answer(std::nullopt); }
  void take_answer(std::string_view bytes) override;

  TakeLine take_;
  std::string unread_;
  bool in_body_ = false;
};

}  // namespace watchword::server
