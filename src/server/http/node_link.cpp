#include "server/http/node_link.hpp"

#include <boost/asio/post.hpp>
#include <boost/asio/write.hpp>

namespace watchword::server {
namespace {

constexpr std::chrono::seconds time_to_connect(3);

/// Every stream that is passed on has pictures or pings more often than this.
constexpr std::chrono::seconds longest_silence(30);

}  // namespace

NodeLink::NodeLink(const boost::asio::any_io_executor& executor, NodeCall call)
    : call_(std::move(call)), executor_(executor), resolver_(executor), node_(boost::asio::ip::tcp::socket(executor)) {}

template <class Step>
auto NodeLink::then(Step next) {
  return [self = shared_from_this(), next](boost::system::error_code error, const auto& result) {
    error || self->over_ ? self->end() : next(result);
  };
}

void NodeLink::start() {
  // Taking from the empty send queue has wake() called when it is closed.
  if (take().closed) return end();
  resolver_.async_resolve(call_.host, std::to_string(call_.port), then([this](const auto& addresses) {
                            node_.next_layer().expires_after(time_to_connect);
                            node_.next_layer().async_connect(
                                addresses, then([this](const auto&) {
                                  node_.encrypt_as_client(call_.pin, then([this](std::size_t) { send_request(); }));
                                }));
                          }));
}

void NodeLink::send_request() {
  boost::asio::async_write(node_, boost::asio::buffer(call_.bytes), then([this](std::size_t) { connected(); }));
}

void NodeLink::read_answer(std::optional<Duration> patience) {
  patience ? node_.next_layer().expires_after(*patience) : node_.next_layer().expires_never();
  node_.async_read_some(boost::asio::buffer(piece_),
                        then([this](std::size_t count) { take_answer({piece_.data(), count}); }));
}

void NodeLink::end() {
  if (std::exchange(over_, true)) return;
  close();
  node_.next_layer().close();
  ended();
}

void NodeLink::wake() {
  boost::asio::post(executor_, [self = shared_from_this()] { self->end(); });
}

Tunnel::Tunnel(Channel client, std::shared_ptr<void> slot, NodeCall call, std::string refusal)
    : NodeLink(client.get_executor(), std::move(call)),
      client_(std::move(client)),
      slot_(std::move(slot)),
      refusal_(std::move(refusal)) {}

void Tunnel::connected() {
  read_answer(longest_silence);
  read_client();
}

void Tunnel::take_answer(std::string_view bytes) {
  refusal_.clear();
  writing_ = true;
  client_.next_layer().expires_after(longest_silence);
  boost::asio::async_write(client_, boost::asio::buffer(bytes),
                           [this, self = shared_from_this()](boost::system::error_code error, std::size_t) {
                             writing_ = false;
                             error ? end() : read_answer(longest_silence);
                           });
}

void Tunnel::read_client() {
  client_.next_layer().expires_never();
  client_.async_read_some(boost::asio::buffer(from_client_),
                          [this, self = shared_from_this()](boost::system::error_code error, std::size_t count) {
                            if (error) return end();
                            node().next_layer().expires_after(longest_silence);
                            // If the node has hung up, what it said last is still to be passed on.
                            boost::asio::async_write(node(), boost::asio::buffer(from_client_, count),
                                                     [this, self](boost::system::error_code failed, std::size_t) {
                                                       if (!failed) read_client();
                                                     });
                          });
}

void Tunnel::ended() {
  if (writing_) return client_.next_layer().close();
  client_.next_layer().expires_after(time_to_connect);
  boost::asio::async_write(
      client_, boost::asio::buffer(refusal_),
      [this, self = shared_from_this()](boost::system::error_code, std::size_t) { dismiss_client(); });
}

void Tunnel::dismiss_client() {
  if (!client_.is_encrypted()) return client_.next_layer().close();
  client_.finish(
      [this, self = shared_from_this()](boost::system::error_code, std::size_t) { client_.next_layer().close(); });
}

void LineReader::take_answer(std::string_view bytes) {
  unread_ += bytes;
  std::size_t start = 0;
  for (std::size_t stop = 0; (stop = unread_.find('\n', start)) != std::string::npos; start = stop + 1) {
    const std::string_view line = std::string_view(unread_).substr(start, stop - start);
    if (in_body_ ? !take_(line) : line.starts_with("HTTP/") && !line.contains(" 200 ")) return end();
    in_body_ = in_body_ || line == "\r";
  }
  unread_.erase(0, start);
  unread_.size() > SendQueue::max_bytes ? end() : read_answer(std::nullopt);
}

}  // namespace watchword::server
