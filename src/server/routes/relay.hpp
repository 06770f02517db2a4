#pragma once

#include <thread>

#include "camera/fleet.hpp"
#include "cluster/directory.hpp"
#include "server/http/http_server.hpp"
#include "server/routes/cameras/live_feed.hpp"
#include "server/routes/open_requests.hpp"
#include "server/routes/route.hpp"

namespace watchword::server {

/// Lets any node answer for any camera. Safe on any thread; nothing here waits.
class Relay {
 public:
  Relay(HttpServer& server, const cluster::Directory& nodes, const camera::Fleet& fleet, LiveFeed& feed,
        OpenRequests& open_requests);

  const cluster::Directory& nodes() const { return nodes_; }

  /// Whether only another node can answer.
  bool is_for_another(const Request& request) const;
  void pass_on(const Call& call) const;

  /// Adds the other nodes' tracks, events and captions to a client's live feed.
  void follow(const std::shared_ptr<SendQueue>& queue, const access::Rights& rights, const LiveQuery& query);

 private:
  struct Follower {
    std::weak_ptr<SendQueue> queue;
    std::string target;
    access::Rights rights;
    std::map<std::string, std::shared_ptr<SendQueue>> links;  ///< By node.
  };

  NodeCall call_for(const cluster::Node& node, const Request& request, const std::string& body) const;
  void watch(const std::stop_token& stop);
  void link(Follower& follower, const cluster::Roster& roster, bool with_history);
  void tell_of_changes(const cluster::Roster& before, const cluster::Roster& after);

  HttpServer& server_;
  const camera::Fleet& fleet_;
  LiveFeed& feed_;
  const cluster::Directory& nodes_;
  OpenRequests& open_requests_;
  std::mutex mutex_;
  std::vector<Follower> followers_;
  std::jthread thread_;
};

}  // namespace watchword::server
