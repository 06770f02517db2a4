// Health, statistics and load.
#include "base/number.hpp"
#include "base/url.hpp"
#include "base/version.hpp"
#include "server/routes/system/monitoring.hpp"

namespace watchword::server {
namespace {

void describe_status(JsonObject& out, const std::string& status) { out.add("status", status); }

void describe_problem(JsonObject& out, const health::Entry& entry) {
  const Problem& problem = entry.problem;
  out.name("Problem");
  out.add("kind", problem.kind);
  out.add("severity", choice(problem.severity, severity_names));
  out.add("camera", text_or_null(problem.camera));
  out.add("subject", text_or_null(problem.subject));
  out.add("message", problem.message);
  out.add("advice", problem.advice);
  out.add("since", entry.since);
}

void describe_health(JsonObject& out, const health::Entries& entries) {
  static constexpr std::array<std::string_view, 3> statuses{"ok", "warning", "failure"};
  out.name("Health");
  out.add("status",
          Choice{entries.empty() ? "ok" : choice(entries.front().problem.severity, severity_names).value, statuses});
  out.add("problems", entries, describe_problem, "Of all nodes, failures first");
}

void describe_latency(JsonObject& out, const sched::LatencySummary& latency) {
  out.name("Latency", "Milliseconds, over the last 1,024 samples");
  out.add("mean", rounded(latency.mean, 3));
  out.add("p50", rounded(latency.p50, 3));
  out.add("p95", rounded(latency.p95, 3));
  out.add("p99", rounded(latency.p99, 3));
  out.add("max", rounded(latency.max, 3));
}

void describe_stage(JsonObject& out, const Statistics::Stage& stage) {
  out.name("Stage");
  out.add("name", stage.name);
  out.add("camera", text_or_null(stage.camera));
  for (const NamedCount& named : ledger_counts) out.add(named.name, stage.ledger.counts.*named.count);
  out.add("wait_ms", stage.ledger.wait, describe_latency);
  out.add("run_ms", stage.ledger.run, describe_latency);
}

void describe_camera_figures(JsonObject& out, const Statistics::Camera& camera) {
  out.name("CameraStats");
  out.add("id", camera.id);
  out.add("fps", rounded(camera.pipeline.fps, 2));
  out.add("idle", camera.pipeline.idle, "Nothing happens, so only keyframes and samples are decoded");
  out.add("frames_read", camera.pipeline.frames_read);
  out.add("frames_corrupt", camera.pipeline.frames_corrupt);
  out.add("restarts", camera.status.restarts);
  out.add("frame_age_ms", camera.pipeline.frame_age, describe_latency);
}

void describe_deletion(JsonObject& out, const archive::PendingDeletion& deletion) {
  out.add("bytes", deletion.bytes);
  out.add("files", deletion.files);
  out.add("due", deletion.due);
  out.add("reason", deletion.reason);
}

void describe_second_folder(JsonObject& out, const archive::StorageStatus::Second& second) {
  out.add("recording_bytes", second.recording_bytes);
  out.add("free_bytes", second.free_bytes);
  out.add("total_bytes", second.total_bytes, "0 while it is away");
}

void describe_camera_forecast(JsonObject& out, const archive::Forecast::Camera& camera) {
  out.add("bytes_per_day", camera.bytes_per_day);
  out.add("days", rounded(camera.days, 2), "For which its footage will be kept");
}

void describe_storage(JsonObject& out, const archive::StorageStatus& storage) {
  out.add("recording_bytes", storage.recording_bytes);
  out.add("free_bytes", storage.free_bytes);
  out.add("total_bytes", storage.total_bytes);
  out.add("reserve_bytes", storage.reserve_bytes);
  out.add("max_bytes", storage.max_bytes, "What footage may take: the limit, or its default");
  out.add("pending_deletion", storage.pending_deletion, describe_deletion,
          "What a change of a limit or of the clock would delete. Bytes and files count footage");
  out.add("error", text_or_null(storage.problem));
  out.add("second", storage.second, describe_second_folder, "Null without a second folder");
  out.add_or_null(storage.forecast.days.has_value(), "days", rounded(storage.forecast.days.value_or(0), 2),
                  "That fit, at the last day's rate. Null until there is footage of ten minutes ago");
  out.add("cameras", storage.forecast.cameras, describe_camera_forecast, "By id");
}

void describe_database(JsonObject& out, const Statistics::Database& database) {
  static constexpr std::array<std::string_view, 2> kinds{"sqlite", "postgresql"};
  out.add("kind", Choice{database.kind, kinds});
  out.add("error", text_or_null(hide_passwords(database.problem)));
  out.add("spooled", database.spooled);
}

void describe_overload(JsonObject& out, const overload::Overload& overload) {
  out.name("Overload");
  out.add("step", std::to_underlying(overload.step));
  out.add("name", choice(overload.step, camera::step_names));
  out.add("reason", overload.reason, "For the last step up. Empty at step 0");
}

struct Stats {
  std::chrono::seconds uptime{};
  health::Entries health;
  overload::Overload overload;
  Statistics figures;
};

void describe_stats(JsonObject& out, const Stats& stats) {
  out.name("Stats");
  out.add("version", version);
  out.add("uptime", stats.uptime.count(), "Seconds");
  out.add("health", stats.health, describe_health);
  out.add("overload", stats.overload, describe_overload);
  out.add("storage", stats.figures.storage, describe_storage);
  out.add("database", stats.figures.database, describe_database);
  out.add("stages", stats.figures.stages, describe_stage);
  out.add("cameras", stats.figures.cameras, describe_camera_figures);
  out.add("models", stats.figures.models, describe_model);
}

struct Load {
  sched::Load speech;
  overload::Overload overload;
  std::map<std::string, sched::NamedLoad> pools;
};

void add_load(JsonObject& out, const sched::Load& load) {
  out.add("threads", load.threads);
  out.add("core_threads", load.core_threads);
  out.add("max_threads", load.max_threads);
  out.add("busy_threads", load.busy);
  out.add("queue_length", load.queue_length);
  out.add("mean_job_ms", rounded(load.mean_job_time.count() * 1000, 3));
  out.add("predicted_wait_ms", rounded(load.predicted_wait.count() * 1000, 3), "For a job that goes last");
}

void describe_decision(JsonObject& out, const sched::Decision& decision) {
  out.name("PoolDecision", "A change in the number of threads");
  out.add("time", to_utc(to_media_time(decision.time)));
  out.add("from", decision.from);
  out.add("to", decision.to);
  out.add("reason", choice(decision.reason, sched::Decision::reason_names));
}

void describe_pool(JsonObject& out, const sched::NamedLoad& pool) {
  out.name("Pool");
  add_load(out, pool.load);
  out.add("cpu_seconds", rounded(pool.cpu_time.count(), 3));
  out.add("dropped", pool.load.counts.refused + pool.load.counts.evicted, "Jobs that were refused or evicted");
  out.add("decisions", pool.load.decisions, describe_decision, "The last eight, oldest first");
}

void describe_load(JsonObject& out, const Load& load) {
  out.name("Load", "The top level describes the speech workers");
  add_load(out, load.speech);
  out.add("overload", load.overload, describe_overload);
  out.add("pools", load.pools, describe_pool);
}

Load find_load(const Monitoring& monitoring, const Call& /*call*/) {
  const Monitoring::Parts& parts = monitoring.parts();
  return {parts.speech != nullptr ? parts.speech->workers().load() : sched::Load(), parts.governor.overload(),
          sched::named_loads()};
}

Result<std::string> readiness(const Monitoring& monitoring, const std::atomic<bool>& draining, const Call& /*call*/) {
  using enum infer::ModelStatus::State;
  if (draining) return fail(Fault::unavailable, "the server is stopping");
  // No login is needed here, so the causes, which name folders, are left to /api/v1/stats.
  for (const auto& [purpose, model] : monitoring.models()) {
    if (purpose == "detector" && monitoring.parts().fleet.snapshot()->cameras.empty()) continue;
    if (model.state == loading) return fail(Fault::unavailable, "a model is loading");
    if (model.state == failed) return fail(Fault::unavailable, "a model is missing; see /api/v1/stats");
  }
  return "ready";
}

}  // namespace

void add_status_routes(Router& router, const Monitoring& monitoring, const std::atomic<bool>& draining) {
  router.add(
      {"GET", "/healthz", Right::anyone, On::network, "getLiveness", "Whether the process is alive"},
      [](const Call&) { return std::string("alive"); }, describe_status);
  router.add(
      {"GET", "/readyz", Right::anyone, On::network, "getReadiness", "Whether every model is loaded; 503 if not"},
      std::bind_front(readiness, std::cref(monitoring), std::cref(draining)), describe_status);
  router.add(
      {"GET", "/api/v1/health", Right::login, On::network, "getHealth", "What is wrong now, and what to do about it"},
      [&](const Call& call) { return monitoring.health(call.rights()); }, describe_health);
  // On the network thread, so that it answers however busy the rest is.
  router.add(
      {"GET", "/api/v1/load", Right::login, On::network, "getLoad", "How busy the workers are, and what is given up"},
      std::bind_front(find_load, std::cref(monitoring)), describe_load);
  const auto stats = [&monitoring, started = mono_now()](const Call& call) {
    return Stats{std::chrono::floor<std::chrono::seconds>(mono_now() - started), monitoring.health(call.rights()),
                 monitoring.parts().governor.overload(), monitoring.statistics(call.rights())};
  };
  router.add(
      {"GET", "/api/v1/stats", Right::login, On::queries, "getStats", "Ledgers, latencies and the models' state"},
      stats, describe_stats);
}

}  // namespace watchword::server
