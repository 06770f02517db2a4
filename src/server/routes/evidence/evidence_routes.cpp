#include "server/routes/routes.hpp"

namespace watchword::server {

void add_evidence_routes(Router&, const Records&, const config::SettingsStore&, const access::Gate&,
                         std::shared_ptr<sched::Ledger>) {}

}  // namespace watchword::server
