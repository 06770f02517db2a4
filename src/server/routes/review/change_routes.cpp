#include "server/routes/routes.hpp"

namespace watchword::server {

void add_change_routes(Router&, const Records&, std::shared_ptr<sched::Ledger>) {}

}  // namespace watchword::server
