#include "server/routes/statistics.hpp"

#include "alerts/service.hpp"
#include "camera/onvif/service.hpp"
#include "speech/batch/service.hpp"

namespace watchword::server {

Statistics gather_statistics(const Backend& backend, const access::Rights& rights) {
  Statistics statistics{.models = gather_models(backend),
                        .storage = backend.archive.storage().status(),
                        .database = {.problem = backend.database.problem()}};
  for (const auto snapshot = backend.fleet.snapshot(); const auto& camera : snapshot->cameras) {
    if (!rights.sees(camera->id()) || !snapshot->is_here(camera->id())) continue;
    const auto& added = statistics.cameras.emplace_back(camera->id(), camera->status(), camera->stats());
    for (const auto& [name, ledger] : added.pipeline.stages) statistics.stages.push_back({name, added.id, ledger});
    statistics.stages.push_back({"record", added.id, camera->recorder().ledger()});
    statistics.stages.push_back({"mask", added.id, camera->live().ledger()});
    if (const auto heard = camera->transcriber().ledger();
        camera->transcriber().problem() || heard.counts.offered > 0) {
      statistics.stages.push_back({"listen", added.id, heard});
    }
  }
  for (const auto& [camera, ledger] : backend.onvif->ledgers()) statistics.stages.push_back({"ptz", camera, ledger});
  statistics.stages.push_back({"mask.footage", "", backend.masking->snapshot()});
  statistics.stages.push_back({"events", "", backend.event_writer.ledger()});
  if (!backend.database.node().empty()) statistics.database.kind = "postgresql";
  if (const auto spooled = backend.event_writer.spool_ledger()) {
    statistics.stages.push_back({"events.spool", "", *spooled});
    statistics.database.spooled = spooled->counts.queued;
  }
  for (const auto& [name, ledger] : backend.alerts->stages()) statistics.stages.push_back({name, "", ledger});
  if (backend.speech != nullptr) {
    for (const auto& [name, ledger] : backend.speech->ledgers()) statistics.stages.push_back({name, "", ledger});
  }
  if (backend.batches != nullptr) statistics.stages.push_back({"batches", "", backend.batches->ledger()});
  return statistics;
}

std::vector<Statistics::Model> gather_models(const Backend& backend) {
  std::vector<Statistics::Model> models;
  for (const infer::ModelStatus& status : backend.fleet.models()) models.push_back({"detector", status});
  if (backend.speech != nullptr) models.push_back({"speech", backend.speech->model()});
  return models;
}

std::map<std::string, const sched::Pool*> gather_pools(const Backend& backend) {
  const auto [frames, regions, sweeps] = backend.fleet.pools();
  std::map<std::string, const sched::Pool*> pools{{"frames", &frames}, {"regions", &regions}, {"sweeps", &sweeps}};
  if (backend.speech != nullptr) pools["speech"] = &backend.speech->workers();
  return pools;
}

}  // namespace watchword::server
