#include "server/routes/routes.hpp"

namespace watchword::server {

void add_preview_route(Router&, const Records&, std::shared_ptr<sched::Ledger>) {}

}  // namespace watchword::server
