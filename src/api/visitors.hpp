#pragma once

#include <thread>

#include "api/guard.hpp"

namespace watchword::api {

/// Ends streams, downloads and uploads when the login behind them ends. Safe on any thread.
class Visitors {
 public:
  explicit Visitors(const Guard& guard);

  /// The same exchange, with `caller` in its request.
  std::shared_ptr<Exchange> admit(std::shared_ptr<Exchange> exchange, access::Caller caller, bool from_node = false);

  /// Ends the streams of those whose rights are no longer what they were.
  void review();

  void end_streams(const std::function<bool(const Request&)>& is_over);

 private:
  class Visit;

  struct Stream {
    std::weak_ptr<Outlet> outlet;
    Request request;
  };

  std::shared_ptr<Outlet> follow(std::shared_ptr<Outlet> outlet, const Request& request);
  bool has_changed(const Request& request) const;
  bool has_lapsed(const Request& request) const;

  const Guard& guard_;
  std::mutex mutex_;
  std::vector<Stream> streams_;
  std::jthread expiry_;  ///< A session runs out with no change to the accounts.
};

}  // namespace watchword::api
