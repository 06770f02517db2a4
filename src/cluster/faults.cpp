#include "cluster/faults.hpp"

namespace watchword::cluster {
namespace {

std::optional<Problem> fault_of_node(const Node& node, const Node* self) {
  const std::string& name = node.report.name;
  const std::string forget = "If it is gone for good, forget it under Diagnostics.";
  if (node.state == NodeState::stopped) {
    return Problem{.kind = "node.stopped",
                   .subject = name,
                   .message = formatted("Node \"{}\" has been stopped, so its footage cannot be played.", name),
                   .advice = "Start it again. " + forget,
                   .severity = Problem::Severity::warning};
  }
  if (node.state == NodeState::down || node.state == NodeState::silent) {
    return Problem{.kind = "node.down",
                   .subject = name,
                   .message = formatted("Node \"{}\" sends no heartbeat, and its footage may be out of reach.", name),
                   .advice = "Check that it runs and can reach the database. " + forget};
  }
  if (self == nullptr || node.report.declared == self->report.declared) return std::nullopt;
  return Problem{.kind = "node.file_differs",
                 .subject = name,
                 .message = formatted(
                     "The files of nodes \"{}\" and \"{}\" declare different cameras, so neither relieves the other.",
                     self->report.name, name),
                 .advice = "Give every node the same configuration file, and send each SIGHUP.",
                 .severity = Problem::Severity::warning};
}

}  // namespace

Problems Faults::find(const Roster& roster, const std::string& self, const std::vector<std::string>& cameras) {
  Problems problems;
  for (const Node& node : roster.nodes) {
    if (node.id == self) continue;
    if (auto problem = fault_of_node(node, roster.find(self))) problems.push_back(std::move(*problem));
    if (!node.is_running()) continue;
    for (Problem problem : node.report.problems) {
      problem.subject = node.report.name + (problem.subject.empty() ? "" : "/" + problem.subject);
      problem.message = formatted("On node \"{}\": {}", node.report.name, problem.message);
      problems.push_back(std::move(problem));
    }
  }
  const auto before = std::exchange(unplaced_since_, {});
  for (const std::string& camera : cameras) {
    if (roster.holder(camera) != nullptr) continue;
    const UtcTime since = unplaced_since_[camera] = before.contains(camera) ? before.at(camera) : roster.taken;
    if (roster.taken - since < time_to_place) continue;
    problems.push_back({.kind = "camera.no_node",
                        .camera = camera,
                        .message = formatted("No node runs camera \"{}\", so it is not being recorded.", camera),
                        .advice = "Start a node whose file declares the same cameras."});
  }
  return problems;
}

}  // namespace watchword::cluster
