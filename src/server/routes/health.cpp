#include "server/routes/health.hpp"

#include <nlohmann/json.hpp>

#include "alerts/service.hpp"
#include "server/routes/replies.hpp"
#include "server/routes/statistics.hpp"

namespace watchword::server {

Problems ProblemFinder::find() {
  Problems problems = backend_.fleet.problems();
  const auto add = [&](const Problems& more) { problems.insert(problems.end(), more.begin(), more.end()); };
  add(others_());
  add(backend_.archive.problems());
  add(backend_.event_writer.problems());
  add(backend_.alerts->problems());
  if (backend_.speech != nullptr) add(backend_.speech->problems());
  if (const std::string cause = backend_.database.problem(); !cause.empty()) {
    problems.push_back({.kind = "database.failing",
                        .message = formatted("The database is failing: {}.", cause),
                        .advice = "Check that it runs and has room. New events wait for it on this machine."});
  }
  if (const overload::Overload overload = backend_.governor.overload(); overload.step != camera::Step::none) {
    problems.push_back({.kind = "overload",
                        .message = formatted("The server is overloaded: {}.", overload.reason),
                        .advice = "Give cameras smaller analysis streams, or the server more cores. Recording goes on.",
                        .severity = Problem::Severity::warning});
  }
  add(recent_losses());
  return problems;
}

const Problems& ProblemFinder::recent_losses() {
  // Reading every ledger sorts its latencies, which is too dear for each check.
  constexpr std::chrono::seconds period(5);
  if (sampled_ && mono_now() - *sampled_ < period) return losses_;
  sampled_ = mono_now();
  const Statistics statistics = gather_statistics(backend_);
  health::Sample sample;
  for (const auto& [name, camera, ledger] : statistics.stages) sample.stages[{camera, name}] = ledger.counts;
  for (const auto& camera : statistics.cameras) sample.corrupt_frames[camera.id] = camera.pipeline.frames_corrupt;
  losses_ = health::losses_between(sample_, sample);
  sample_ = std::move(sample);
  return losses_;
}

health::Entries gather_health(const Backend& backend, const access::Rights& rights) {
  health::Entries entries = backend.health->entries();
  std::erase_if(entries, [&](const health::Entry& entry) {
    return !entry.problem.camera.empty() && !rights.sees(entry.problem.camera);
  });
  return entries;
}

std::string_view name_of(Problem::Severity severity) {
  return severity == Problem::Severity::failure ? "failure" : "warning";
}

std::string_view status_of(const health::Entries& entries) {
  return entries.empty() ? "ok" : name_of(entries.front().problem.severity);
}

nlohmann::json describe_health(const health::Entries& entries) {
  auto problems = nlohmann::json::array();
  for (const auto& [problem, since, logged] : entries) {
    problems.push_back({{"kind", problem.kind},
                        {"severity", name_of(problem.severity)},
                        {"camera", text_or_null(problem.camera)},
                        {"subject", text_or_null(problem.subject)},
                        {"message", problem.message},
                        {"advice", problem.advice},
                        {"since", format_rfc3339(since)}});
  }
  return {{"status", status_of(entries)}, {"problems", problems}};
}

}  // namespace watchword::server
