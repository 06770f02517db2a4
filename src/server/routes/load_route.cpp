#include <nlohmann/json.hpp>

#include "base/number.hpp"
#include "server/routes/replies.hpp"
#include "server/routes/statistics.hpp"

namespace watchword::server {
namespace {

nlohmann::json describe_pool(const sched::Load& load) {
  return {{"threads", load.threads},
          {"core_threads", load.core_threads},
          {"max_threads", load.max_threads},
          {"busy_threads", load.busy},
          {"queue_length", load.queue_length},
          {"mean_job_ms", rounded(load.mean_job_time.count() * 1000, 3)},
          {"predicted_wait_ms", rounded(load.predicted_wait.count() * 1000, 3)}};
}

}  // namespace

nlohmann::json describe_overload(const overload::Overload& overload) {
  return {{"step", std::to_underlying(overload.step)},
          {"name", camera::step_names.at(std::to_underlying(overload.step))},
          {"reason", overload.reason}};
}

void add_load_route(Router& router, const Backend& backend) {
  // On the network thread, so that it answers however busy the rest is.
  router.reply("GET", "/api/v1/load", [backend](const Call&) {
    nlohmann::json report = describe_pool(backend.speech != nullptr ? backend.speech->workers().load() : sched::Load());
    report["overload"] = describe_overload(backend.governor.overload());
    for (const auto& [name, pool] : gather_pools(backend)) {
      nlohmann::json& described = report["pools"][name] = describe_pool(pool->load());
      described["cpu_seconds"] = rounded(pool->cpu_time().count(), 3);
    }
    return json_reply(report);
  });
}

}  // namespace watchword::server
