#pragma once

#include <deque>
#include <memory>
#include <mutex>
#include <string>

namespace watchword::api {

/// The messages on their way to one client, bounded by bytes. Sending never waits. Safe on any thread.
class Outlet {
 public:
  using Message = std::shared_ptr<const std::string>;

  /// A client that falls this far behind is disconnected.
  static constexpr std::size_t max_bytes = std::size_t{2} << 20;

  virtual ~Outlet() = default;

  /// A message with a `topic` replaces an unsent one of that topic, so a slow client skips to the newest.
  /// False once the client has gone.
  bool send(Message message, const std::string& topic = {});

  /// Ends the stream after what is waiting.
  void close();

 protected:
  struct Next {
    Message message;  ///< Null when nothing waits. wake() is then called when something does.
    bool closed = false;
  };

  Next take();
  virtual void wake() = 0;

 private:
  struct Entry {
    Message message;
    std::string topic;
  };

  void wake_if_idle();

  std::mutex mutex_;
  std::deque<Entry> waiting_;
  std::size_t bytes_ = 0;
  bool closed_ = false;
  bool idle_ = false;
};

}  // namespace watchword::api
