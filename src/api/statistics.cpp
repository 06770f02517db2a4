#include "api/statistics.hpp"

namespace watchword::api {

Statistics gather_statistics(const Backend& backend) {
  Statistics statistics{.models = backend.fleet.models()};
  for (const auto snapshot = backend.fleet.snapshot(); const auto& camera : snapshot->cameras) {
    const auto& added = statistics.cameras.emplace_back(camera->id(), camera->status(), camera->stats());
    for (const auto& [name, ledger] : added.pipeline.stages) statistics.stages.push_back({name, added.id, ledger});
  }
  statistics.stages.push_back({"events", "", backend.event_writer.ledger()});
  return statistics;
}

}  // namespace watchword::api
