#include "cluster/claims.hpp"

#include "cluster/placement.hpp"

namespace watchword::cluster {
namespace {

using namespace std::chrono_literals;

/// In cores. The floor stands for reading and recording, which no stage counts.
constexpr double least_cost = 0.01;
constexpr double guessed_cost = 0.05;

std::vector<Host> hosts_like(const Roster& roster, const Node& self) {
  std::vector<Host> hosts;
  for (const Node& node : roster.nodes) {
    if (node.state != NodeState::up || node.report.declared != self.report.declared) continue;
    hosts.push_back({node.id, static_cast<double>(std::max(node.report.cores, 1)), roster.taken - node.started < 1min});
  }
  return hosts;
}

Tenure tenure_after(UtcTime::duration age) {
  return age < 5s ? Tenure::fresh : age < 5min ? Tenure::recent : Tenure::long_standing;
}

}  // namespace

std::vector<store::Lease> leases_to_claim(const Roster& roster, const std::string& self,
                                          const std::vector<config::Camera>& cameras) {
  const Node* own = roster.find(self);
  if (own == nullptr) return {};
  const auto lease_of = [&](const std::string& camera) {
    return roster.leases.contains(camera) ? roster.leases.at(camera) : store::Lease{camera};
  };
  std::vector<CameraLoad> camera_loads;
  for (const config::Camera& camera : cameras) {
    const store::Lease lease = lease_of(camera.id);
    const Node* holder = roster.holder(camera.id);
    camera_loads.push_back({camera.id, camera.enabled ? std::max(lease.cost.value_or(guessed_cost), least_cost) : 0,
                            holder != nullptr && holder->state != NodeState::draining ? holder->id : "",
                            tenure_after(roster.taken - lease.since)});
  }
  std::vector<store::Lease> wanted;
  for (const CameraLoad& camera_load : place(hosts_like(roster, *own), std::move(camera_loads))) {
    if (camera_load.host == self && roster.holder(camera_load.camera) != own)
      wanted.push_back(lease_of(camera_load.camera));
  }
  return wanted;
}

bool has_successor(const Roster& roster, const std::string& self) {
  const Node* own = roster.find(self);
  return own != nullptr &&
         std::ranges::any_of(hosts_like(roster, *own), [&](const Host& host) { return host.id != self; });
}

}  // namespace watchword::cluster
