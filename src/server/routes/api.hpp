#pragma once

#include "sched/lane.hpp"
#include "server/http/http_server.hpp"
#include "server/routes/guard.hpp"
#include "server/routes/open_requests.hpp"
#include "server/routes/routes.hpp"

namespace watchword::server {

class Relay;

/// Serves every route on `server` for as long as it lives.
class Api {
 public:
  /// Give a `gate` to share it with gRPC, and to follow the accounts that other processes change.
  Api(HttpServer& server, const config::Server& settings, const Backend& backend, const access::Gate* gate = nullptr);
  ~Api();

 private:
  void receive(const std::shared_ptr<Exchange>& exchange);
  void admit(const std::shared_ptr<Exchange>& exchange);
  void admit_node(const std::shared_ptr<Exchange>& exchange);

  HttpServer& server_;
  const cluster::Directory* const nodes_;
  const bool tls_is_for_nodes_;
  access::Accounts own_accounts_;
  access::Accounts& accounts_;
  const access::Gate own_gate_;
  const Guard guard_;
  OpenRequests open_requests_{guard_};
  MonoTime rechecked_;
  std::unique_ptr<Relay> relay_;
  Router router_;
  sched::Lane changes_{"changes", 1};
  sched::Lane queries_{"queries", 2};
  sched::Lane footage_{"footage", 2, 5};
  sched::Lane history_{"history", 4};
  sched::Lane uploads_{"uploads", 2, 5};
  sched::Lane batches_{"batch-uploads", 2, 5};
  sched::Lane node_footage_{"node-footage", 2, 5};  ///< Apart, or two nodes could each wait for the other.
  sched::Lane passwords_{"passwords", 1, 5};
  sched::Lane rechecks_{"rechecks", 1};
};

}  // namespace watchword::server
