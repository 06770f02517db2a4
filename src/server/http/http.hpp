#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "access/caller.hpp"
#include "server/http/send_queue.hpp"

namespace watchword::server {

using Fields = std::map<std::string, std::string, std::less<>>;

/// Empty when there is no such field.
std::string field(const Fields& fields, std::string_view name);

struct Request {
  std::string method;
  std::vector<std::string> path;  ///< Its segments, decoded.
  Fields query;
  Fields headers;                           ///< By lower-case name.
  std::optional<std::uint64_t> body_bytes;  ///< Absent when the body comes in chunks.
  bool wants_websocket = false;
  std::string peer;  ///< The address that the connection came from.
  bool encrypted = false;
  access::Caller caller;  ///< Set by the guard.
  std::string raw_target;
  bool from_node = false;   ///< Another node has passed it on, so it goes no further.
  bool is_public = false;   ///< Its route needs no login.
  std::string live_camera;  ///< The camera whose connection its route needs, if any.

  /// Sets `raw_target`, `path` and `query`.
  void set_target(std::string_view target);
};

/// A body that is too large to hold. `next` is called on the network thread whenever the client has taken the last
/// piece, and hands over the next, from any thread. An empty one breaks the connection.
struct LongBody {
  std::uint64_t bytes = 0;
  std::function<void(std::function<void(std::string)>)> next;

  /// Set in place of `bytes` where the length is not known. If it gives true, an empty piece ends the body well.
  std::function<bool()> is_whole;
};

struct Response {
  int status = 200;
  std::string content_type;
  std::string body;
  Fields headers;
  LongBody long_body;  ///< In place of `body`.
};

/// A message from a WebSocket's client. The next is not read until `ready` is called, from any thread.
struct Incoming {
  std::string bytes;
  bool binary = false;
  std::move_only_function<void()> ready;
};

/// A request to another node.
struct NodeCall {
  std::string host;
  std::uint16_t port = 0;
  std::string pin;  ///< Of the node's TLS key.
  std::string bytes;
};

/// One request whose head has come, and the way to answer it: once, from any thread, by one of the last four.
/// No call waits, and callbacks run on the network thread.
class Exchange {
 public:
  using TakePiece = std::move_only_function<void(std::string piece, bool last)>;
  using Receive = std::function<void(Incoming)>;

  virtual ~Exchange() = default;

  virtual const Request& request() const = 0;

  /// Reads the next piece of the body. If that fails, `take` is dropped and the exchange is over.
  virtual void read_body(TakePiece take) = 0;

  /// Once the body is read: a token that stops if the client leaves before its whole answer.
  virtual std::stop_token watch_client() = 0;

  /// An answer before the body's end closes the connection.
  virtual void respond(Response response) = 0;

  /// Sends the head, and then what is given to the send queue as the body.
  virtual std::shared_ptr<SendQueue> stream(Response head) = 0;

  /// What is given to the send queue goes out as messages. `receive` is dropped when the client has gone; without
  /// it, what the client sends is ignored.
  virtual std::shared_ptr<SendQueue> accept_websocket(Receive receive = {}) = 0;

  /// Joins the client to another node until either leaves, or the send queue is closed. If the node gives no answer,
  /// the client gets `refusal`. Null where that cannot be done.
  // NOLINTNEXTLINE(performance-unnecessary-value-param): those that override it keep the call.
  virtual std::shared_ptr<SendQueue> tunnel(NodeCall /*call*/, Response refusal) {
    respond(std::move(refusal));
    return nullptr;
  }
};

}  // namespace watchword::server
