#include "server/routes/system/monitoring.hpp"

#include "alerts/service.hpp"
#include "camera/onvif/service.hpp"
#include "cluster/reporter.hpp"

namespace watchword::server {
namespace {

void describe_download(JsonObject& out, const infer::DownloadProgress& progress) {
  out.add("file", progress.file);
  out.add("bytes", progress.bytes);
  out.add("total", progress.total);
}

}  // namespace

Monitoring::Monitoring(const Parts& parts, cluster::Reporter& reporter, std::function<Problems()> others)
    : parts_(parts), others_(std::move(others)), monitor_([this, &reporter] {
        Problems problems = own_problems();
        reporter.set_problems(problems);
        Problems to_tell = problems;
        for (const Problem& problem : parts_.nodes != nullptr ? parts_.nodes->problems() : Problems()) {
          problems.push_back(problem);
          if (problem.kind.starts_with("node.") || problem.kind == "camera.no_node") to_tell.push_back(problem);
        }
        const std::scoped_lock lock(mutex_);
        to_tell_ = std::move(to_tell);
        return problems;
      }) {}

Problems Monitoring::problems_to_tell() const {
  const health::Entries entries = monitor_.entries();
  const std::scoped_lock lock(mutex_);
  Problems problems = to_tell_;
  if (!entries.empty() && entries.front().problem.kind == "health.stalled") problems.push_back(entries.front().problem);
  return problems;
}

std::shared_ptr<sched::Ledger> Monitoring::add_stage(const std::string& name) {
  const std::scoped_lock lock(mutex_);
  return stages_[name] = std::make_shared<sched::Ledger>();
}

Statistics Monitoring::statistics(const access::Rights& rights) const {
  Statistics statistics{.models = models(),
                        .storage = parts_.archive.storage().status(),
                        .database = {.problem = parts_.database.problem()}};
  std::erase_if(statistics.storage.forecast.cameras, [&](const auto& entry) { return !rights.sees(entry.first); });
  for (const auto snapshot = parts_.fleet.snapshot(); const auto& camera : snapshot->cameras) {
    if (!rights.sees(camera->id()) || !snapshot->is_here(camera->id())) continue;
    const auto& added = statistics.cameras.emplace_back(camera->id(), camera->status(), camera->stats());
    for (const auto& [name, ledger] : added.pipeline.stages) statistics.stages.push_back({name, added.id, ledger});
    statistics.stages.push_back({"record", added.id, camera->recorder().ledger()});
    statistics.stages.push_back({"mask", added.id, camera->live().ledger()});
    if (const auto small = camera->small_live().ledger(); small.counts.offered > 0)
      statistics.stages.push_back({"mask.small", added.id, small});
    if (const auto heard = camera->transcriber().ledger();
        camera->transcriber().problem() || heard.counts.offered > 0) {
      statistics.stages.push_back({"listen", added.id, heard});
    }
  }
  for (const auto& [camera, ledger] : parts_.onvif.ledgers()) statistics.stages.push_back({"ptz", camera, ledger});
  {
    const std::scoped_lock lock(mutex_);
    for (const auto& [name, ledger] : stages_) statistics.stages.push_back({name, "", ledger->snapshot()});
  }
  statistics.stages.push_back({"events", "", parts_.event_writer.ledger()});
  if (!parts_.database.node().empty()) statistics.database.kind = "postgresql";
  if (const auto spooled = parts_.event_writer.spool_ledger()) {
    statistics.stages.push_back({"events.spool", "", *spooled});
    statistics.database.spooled = spooled->counts.queued;
  }
  for (const auto& [name, ledger] : parts_.alerts.stages()) statistics.stages.push_back({name, "", ledger});
  if (parts_.speech != nullptr) {
    for (const auto& [name, ledger] : parts_.speech->ledgers()) statistics.stages.push_back({name, "", ledger});
  }
  if (parts_.batches != nullptr) statistics.stages.push_back({"batches", "", parts_.batches->ledger()});
  return statistics;
}

std::vector<Statistics::Model> Monitoring::models() const {
  std::vector<Statistics::Model> models;
  for (const infer::ModelStatus& status : parts_.fleet.models()) models.push_back({"detector", status});
  if (parts_.speech != nullptr) models.push_back({"speech", parts_.speech->model()});
  return models;
}

Problems Monitoring::own_problems() {
  Problems problems = parts_.fleet.problems();
  const auto add = [&](const Problems& more) { problems.insert(problems.end(), more.begin(), more.end()); };
  add(others_());
  add(parts_.archive.problems());
  add(parts_.event_writer.problems());
  add(parts_.alerts.problems());
  if (parts_.speech != nullptr) add(parts_.speech->problems());
  if (const std::string cause = parts_.database.problem(); !cause.empty()) {
    problems.push_back({.kind = "database.failing",
                        .message = formatted("The database is failing: {}.", cause),
                        .advice = "Check that it runs and has room. New events wait for it on this machine."});
  }
  if (const overload::Overload overload = parts_.governor.overload(); overload.step != camera::Step::none) {
    problems.push_back({.kind = "overload",
                        .message = formatted("The server is overloaded: {}.", overload.reason),
                        .advice = "Give cameras smaller analysis streams, or the server more cores. Recording goes on.",
                        .severity = Problem::Severity::warning});
  }
  add(recent_losses());
  return problems;
}

const Problems& Monitoring::recent_losses() {
  // Reading every ledger sorts its latencies, which is too dear for each check.
  constexpr std::chrono::seconds period(5);
  if (sampled_ && mono_now() - *sampled_ < period) return losses_;
  sampled_ = mono_now();
  const Statistics now = statistics();
  health::Sample sample;
  for (const auto& [name, camera, ledger] : now.stages) sample.stages[{camera, name}] = ledger.counts;
  for (const auto& camera : now.cameras) sample.corrupt_frames[camera.id] = camera.pipeline.frames_corrupt;
  losses_ = health::losses_between(sample_, sample);
  sample_ = std::move(sample);
  return losses_;
}

health::Entries Monitoring::health(const access::Rights& rights) const {
  health::Entries entries = monitor_.entries();
  std::erase_if(entries, [&](const health::Entry& entry) {
    return !entry.problem.camera.empty() && !rights.sees(entry.problem.camera);
  });
  return entries;
}

void describe_model(JsonObject& out, const Statistics::Model& model) {
  static constexpr std::array<std::string_view, 2> purposes{"detector", "speech"};
  static constexpr std::array<std::string_view, 3> states{"loading", "ready", "failed"};
  out.name("Model");
  out.add("name", model.status.name, "As configured");
  out.add("purpose", Choice{model.purpose, purposes});
  out.add("state", choice(model.status.state, states));
  out.add("model", model.status.model, "The one that is loaded");
  out.add("note", model.status.note, "What is missing, and how to get it");
  out.add("download", model.status.download, describe_download);
}

}  // namespace watchword::server
