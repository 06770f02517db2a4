#pragma once

#include <nlohmann/json.hpp>

#include "base/problem.hpp"
#include "config/config.hpp"
#include "store/nodes.hpp"

namespace watchword::cluster {

inline constexpr std::chrono::seconds heartbeat{1};
inline constexpr std::chrono::seconds lease_time{8};

/// A `silent` node has missed its heartbeats, but so may all have, as when the database restarts. It keeps its
/// cameras until another has been in touch for a whole lease.
enum class NodeState { up, draining, silent, down, stopped };
inline constexpr std::array<std::string_view, 5> node_state_names{"up", "draining", "silent", "down", "stopped"};

/// What a node tells the others with each heartbeat.
struct Report {
  std::string name;
  config::Address address;
  std::string pin;       ///< Of the TLS key that it shows other nodes.
  std::string declared;  ///< The fingerprint of its file's cameras.
  int cores = 1;
  nlohmann::json load = nlohmann::json::object();     ///< In the API's shape.
  nlohmann::json cameras = nlohmann::json::object();  ///< The states of those that it runs, in the API's shape.
  std::vector<store::Recording> unfiled;
  Problems problems;  ///< Its own.

  std::string text() const;

  /// What cannot be read is left at its default.
  static Report parse(const std::string& text, const std::string& node);
};

struct Node {
  std::string id;
  NodeState state = NodeState::up;
  UtcTime started;
  UtcTime seen;
  Report report;

  bool is_running() const { return state <= NodeState::silent; }
};

/// The nodes and leases as of one heartbeat. Times are by the database's clock.
struct Roster {
  static Roster from(store::Census census);

  const Node* find(const std::string& id) const;

  /// Null if no running node has its lease.
  const Node* holder(const std::string& camera) const;

  /// The id itself for a node that is not known.
  std::string name_of(const std::string& id) const;

  UtcTime taken;
  UtcTime::duration lead{};  ///< Of the database's clock over ours.
  std::vector<Node> nodes;
  std::map<std::string, store::Lease> leases;
};

}  // namespace watchword::cluster
