#include "api/routes.hpp"

namespace watchword::api {

void add_alert_routes(Router& /*router*/, const Backend& /*backend*/, sched::Executor& /*changes*/,
                      sched::Executor& /*history*/) {}

}  // namespace watchword::api
