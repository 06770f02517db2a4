#include <nlohmann/json.hpp>

#include "base/number.hpp"
#include "base/url.hpp"
#include "base/version.hpp"
#include "server/routes/health.hpp"
#include "server/routes/replies.hpp"
#include "server/routes/statistics.hpp"

namespace watchword::server {
namespace {

using infer::ModelStatus;
using nlohmann::json;

json describe_latency(const sched::LatencySummary& latency) {
  return {{"mean", rounded(latency.mean, 3)},
          {"p50", rounded(latency.p50, 3)},
          {"p95", rounded(latency.p95, 3)},
          {"p99", rounded(latency.p99, 3)},
          {"max", rounded(latency.max, 3)}};
}

json describe_stage(const Statistics::Stage& stage) {
  json described{{"name", stage.name},
                 {"camera", text_or_null(stage.camera)},
                 {"wait_ms", describe_latency(stage.ledger.wait)},
                 {"run_ms", describe_latency(stage.ledger.run)}};
  for (const NamedCount& named : ledger_counts) described[named.name] = stage.ledger.counts.*named.count;
  return described;
}

json describe_camera_figures(const Statistics::Camera& camera) {
  return {{"id", camera.id},
          {"fps", rounded(camera.pipeline.fps, 2)},
          {"frames_read", camera.pipeline.frames_read},
          {"frames_corrupt", camera.pipeline.frames_corrupt},
          {"restarts", camera.status.restarts},
          {"frame_age_ms", describe_latency(camera.pipeline.frame_age)}};
}

json describe_deletion(const archive::PendingDeletion& deletion) {
  return {{"bytes", deletion.bytes},
          {"files", deletion.files},
          {"due", format_rfc3339(deletion.due)},
          {"reason", deletion.reason}};
}

json describe_storage(const archive::StorageStatus& storage) {
  return {{"recording_bytes", storage.recording_bytes},
          {"free_bytes", storage.free_bytes},
          {"total_bytes", storage.total_bytes},
          {"reserve_bytes", storage.reserve_bytes},
          {"max_bytes", storage.max_bytes},
          {"pending_deletion", storage.pending_deletion.transform(describe_deletion).value_or(json())},
          {"error", text_or_null(storage.problem)}};
}

json describe_database(const Statistics::Database& database) {
  return {{"kind", database.kind},
          {"error", text_or_null(hide_passwords(database.problem))},
          {"spooled", database.spooled}};
}

template <class Item>
json describe_each(const std::vector<Item>& items, json (*describe)(const Item&)) {
  json described = json::array();
  std::ranges::transform(items, std::back_inserter(described), describe);
  return described;
}

Response readiness(const Backend& backend) {
  if (backend.draining != nullptr && *backend.draining) return error_reply(503, "the server is stopping");
  // No login is needed here, so the causes, which name folders, are left to /api/v1/stats.
  for (const auto& [purpose, model] : gather_models(backend)) {
    if (purpose == "detector" && backend.fleet.snapshot()->cameras.empty()) continue;
    if (model.state == ModelStatus::State::loading) return error_reply(503, "a model is loading");
    if (model.state == ModelStatus::State::failed) return error_reply(503, "a model is missing; see /api/v1/stats");
  }
  return json_reply({{"status", "ready"}});
}

}  // namespace

json describe_model(const Statistics::Model& described) {
  const ModelStatus& model = described.status;
  json download;
  if (const auto& progress = model.download) {
    download = {{"file", progress->file}, {"bytes", progress->bytes}, {"total", progress->total}};
  }
  return {{"name", model.name},
          {"purpose", described.purpose},
          {"state", std::array{"loading", "ready", "failed"}.at(std::to_underlying(model.state))},
          {"model", model.model},
          {"note", model.note},
          {"download", download}};
}

void add_status_routes(Router& router, const Backend& backend, sched::Executor& queries) {
  router.reply("GET", "/healthz", [](const Call&) { return json_reply({{"status", "alive"}}); });
  router.reply("GET", "/readyz", [backend](const Call&) { return readiness(backend); });
  router.reply("GET", "/api/v1/health", [backend](const Call& call) {
    return json_reply(describe_health(gather_health(backend, call.rights())));
  });
  router.reply_on(queries, "GET", "/api/v1/stats", [backend, started = mono_now()](const Call& call) {
    const Statistics statistics = gather_statistics(backend, call.rights());
    return json_reply({{"version", version},
                       {"uptime", std::chrono::floor<std::chrono::seconds>(mono_now() - started).count()},
                       {"health", describe_health(gather_health(backend, call.rights()))},
                       {"overload", describe_overload(backend.governor.overload())},
                       {"storage", describe_storage(statistics.storage)},
                       {"database", describe_database(statistics.database)},
                       {"stages", describe_each(statistics.stages, describe_stage)},
                       {"cameras", describe_each(statistics.cameras, describe_camera_figures)},
                       {"models", describe_each(statistics.models, describe_model)}});
  });
}

}  // namespace watchword::server
