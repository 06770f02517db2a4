#include "cluster/roster.hpp"

#include "base/json_object.hpp"
#include "base/log.hpp"

namespace watchword::cluster {

std::string Report::text() const {
  auto files = nlohmann::json::array();
  for (const store::Recording& each : unfiled) {
    files.push_back({each.camera, to_epoch_ms(each.start), to_epoch_ms(each.end), each.bytes});
  }
  auto wrongs = nlohmann::json::array();
  for (const Problem& each : problems) {
    wrongs.push_back({each.kind, each.camera, each.subject, each.message, each.advice, each.severity});
  }
  const nlohmann::json all{{"name", name},         {"host", address.host}, {"port", address.port}, {"pin", pin},
                           {"declared", declared}, {"cores", cores},       {"load", load},         {"cameras", cameras},
                           {"unfiled", files},     {"problems", wrongs}};
  return json_text(all);
}

Report Report::parse(const std::string& text, const std::string& node) try {
  auto all = nlohmann::json::parse(text);
  Report report{all.at("name"), {all.at("host"), all.at("port")}, all.at("pin"), all.at("declared"), all.at("cores")};
  report.load = std::move(all.at("load"));
  report.cameras = std::move(all.at("cameras"));
  for (const auto& each : all.value("problems", nlohmann::json::array())) {
    report.problems.push_back({each.at(0), each.at(1), each.at(2), each.at(3), each.at(4), each.at(5)});
  }
  for (const auto& file : all.at("unfiled")) {
    report.unfiled.push_back({file.at(0), from_epoch_ms(file.at(1)), from_epoch_ms(file.at(2)), file.at(3), node});
  }
  return report;
} catch (const nlohmann::json::exception& error) {
  log::debug("cannot read the report of node {}: {}", node, error.what());
  return {node};
}

Roster Roster::from(store::Census census) {
  const auto is_heard = [&](const store::NodeRow& row) { return census.now - row.seen < lease_time; };
  const bool witnessed = std::ranges::any_of(census.nodes, [&](const store::NodeRow& row) {
    return census.now - row.seen <= store::Nodes::longest_pause && row.seen - row.steady >= lease_time;
  });
  Roster roster{.taken = census.now, .lead = census.now - utc_now(), .leases = std::move(census.leases)};
  for (const store::NodeRow& row : census.nodes) {
    NodeState state = row.state == "up" ? NodeState::up : NodeState::draining;
    if (!is_heard(row)) state = witnessed ? NodeState::down : NodeState::silent;
    if (row.state == "stopped") state = NodeState::stopped;
    roster.nodes.push_back({row.id, state, row.started, row.seen, Report::parse(row.report, row.id)});
  }
  return roster;
}

const Node* Roster::find(const std::string& id) const {
  const auto found = std::ranges::find(nodes, id, &Node::id);
  return found == nodes.end() ? nullptr : &*found;
}

const Node* Roster::holder(const std::string& camera) const {
  const auto lease = leases.find(camera);
  const Node* node = lease == leases.end() ? nullptr : find(lease->second.node);
  return node != nullptr && node->is_running() ? node : nullptr;
}

std::string Roster::name_of(const std::string& id) const {
  const Node* node = find(id);
  return node == nullptr ? id : node->report.name;
}

}  // namespace watchword::cluster
