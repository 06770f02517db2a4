#pragma once

#include "alerts/keys.hpp"
#include "server/routes/relay.hpp"
#include "server/routes/router.hpp"

namespace watchword::server {

/// Admits each request on `server` and hands it to its route, for as long as it lives.
class Api {
 public:
  /// `relay` is null unless there are other nodes.
  Api(HttpServer& server, bool has_tls, const Guard& guard, OpenRequests& open_requests, const Router& router,
      const Relay* relay, const alerts::Keys& keys);
  ~Api();

 private:
  void receive(const std::shared_ptr<Exchange>& exchange);
  void admit(const std::shared_ptr<Exchange>& exchange, const Router::Match& match);
  std::optional<Response> identify_node(Request& request) const;
  std::optional<Response> identify_link(Request& request) const;
  std::optional<Response> identify_client(Request& request) const;

  HttpServer& server_;
  const Guard& guard_;
  OpenRequests& open_requests_;
  const Router& router_;
  const Relay* const relay_;
  const alerts::Keys& keys_;
  const bool tls_is_for_nodes_;
  MonoTime rechecked_;
  sched::Lane rechecks_{"rechecks", 1};
};

}  // namespace watchword::server
