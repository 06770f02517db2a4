#pragma once

#include "api/guard.hpp"

namespace watchword::api {

/// Remembers who has which stream open, so that a stream ends when its login does. Safe on any thread.
class Visitors {
 public:
  explicit Visitors(const Guard& guard) : guard_(guard) {}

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
  bool has_lapsed(const Request& request) const;

  const Guard& guard_;
  std::mutex mutex_;
  std::vector<Stream> streams_;
};

}  // namespace watchword::api
