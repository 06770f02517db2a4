#pragma once

#include <thread>

#include "server/routes/guard.hpp"

namespace watchword::server {

/// Ends streams, downloads and uploads when the login behind them ends. Safe on any thread.
class OpenRequests {
 public:
  explicit OpenRequests(const Guard& guard);

  /// The same exchange, with this request in place of its own.
  std::shared_ptr<Exchange> admit(std::shared_ptr<Exchange> exchange, Request request);

  /// Ends the streams of those whose rights are no longer what they were.
  void review();

  void end_streams(const std::function<bool(const Request&)>& is_over);

 private:
  class Entry;

  struct Stream {
    std::weak_ptr<SendQueue> queue;
    Request request;
  };

  std::shared_ptr<SendQueue> follow(std::shared_ptr<SendQueue> queue, const Request& request);
  bool has_changed(const Request& request) const;
  bool has_lapsed(const Request& request) const;

  const Guard& guard_;
  std::mutex mutex_;
  std::vector<Stream> streams_;
  std::jthread expiry_;  ///< A session runs out with no change to the accounts.
};

}  // namespace watchword::server
