#pragma once

#include "api/guard.hpp"
#include "api/http_server.hpp"
#include "api/routes.hpp"
#include "sched/lane.hpp"

namespace watchword::api {

/// Serves every route on `server` for as long as it lives.
class Api {
 public:
  Api(HttpServer& server, const config::Server& settings, const Backend& backend);
  ~Api() { server_.stop(); }

 private:
  HttpServer& server_;
  const Guard guard_;
  Router router_;
  sched::Lane changes_{"changes", 1};
  sched::Lane queries_{"queries", 2};
  sched::Lane footage_{"footage", 2, 5};
  sched::Lane history_{"history", 4};
  sched::Lane uploads_{"uploads", 2, 5};
};

}  // namespace watchword::api
