#pragma once

#include "cluster/roster.hpp"

namespace watchword::cluster {

/// The leases that `self` should take over, each as it stands now. Only nodes that declare the same cameras are
/// weighed against each other, since the others may not know the camera.
std::vector<store::Lease> leases_to_claim(const Roster& roster, const std::string& self,
                                          const std::vector<config::Camera>& cameras);

/// Whether another node would take the cameras of `self`.
bool has_successor(const Roster& roster, const std::string& self);

}  // namespace watchword::cluster
