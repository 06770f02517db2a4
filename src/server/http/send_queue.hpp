#pragma once

#include <deque>
#include <memory>
#include <mutex>
#include <string>

#include "base/time.hpp"

namespace watchword::server {

/// The messages on their way to one client, bounded by bytes. Sending never waits. Safe on any thread.
class SendQueue {
 public:
  using Message = std::shared_ptr<const std::string>;

  /// A client that falls this far behind is disconnected.
  static constexpr std::size_t max_bytes = std::size_t{2} << 20;
  static constexpr std::size_t max_video_bytes = std::size_t{64} << 20;

  virtual ~SendQueue() = default;

  /// A message with a `topic` replaces an unsent one of that topic, so a slow client skips to the newest.
  /// False once the client has gone.
  bool send(Message message, const std::string& topic = {});

  /// For video on a WebSocket. False, and nothing is sent, while the client is more than `max_lag` behind.
  bool offer_binary(Message message, Duration max_lag);

  /// For another node, which passes them on: each message becomes a line, after its topic and a tab. Call it first.
  void send_as_lines() { as_lines_ = true; }

  bool is_closed() const;

  /// Ends the stream after what is waiting.
  void close();

  /// Ends the stream, and drops what is waiting.
  void abort();

 protected:
  struct Next {
    Message message;  ///< Null when nothing waits. wake() is then called when something does.
    bool closed = false;
    bool binary = false;
  };

  Next take();
  virtual void wake() = 0;

 private:
  struct Entry {
    Message message;
    std::string topic;
    bool binary = false;
    MonoTime since = mono_now();
  };

  void wake_if_idle();

  mutable std::mutex mutex_;
  std::deque<Entry> waiting_;
  std::size_t bytes_ = 0;
  bool closed_ = false;
  bool idle_ = false;
  bool as_lines_ = false;
};

}  // namespace watchword::server
