#pragma once

#include "store/database.hpp"

namespace watchword::store {

/// A server on a shared database. Its times are by the database's clock.
struct NodeRow {
  std::string id;
  std::string run;    ///< Differs for each start.
  std::string state;  ///< up, draining or stopped.
  std::string report;
  UtcTime started;
  UtcTime steady;  ///< Since then, it has missed no heartbeat.
  UtcTime seen;
};

/// The right to run a camera. It lasts for as long as its node's heartbeat does.
struct Lease {
  std::string camera;
  std::int64_t epoch = 0;  ///< Zero for a camera that has had none.
  std::string node;        ///< Empty once it is released.
  UtcTime since;
  std::optional<double> cost;  ///< In cores, as last measured.
  std::optional<bool> manual;  ///< Whether the camera is being recorded by hand.
};

struct Census {
  UtcTime now;
  std::vector<NodeRow> nodes;  ///< By id.
  std::map<std::string, Lease> leases;
};

/// The nodes and their leases, on PostgreSQL. Safe on many threads; every call may block.
class Nodes {
 public:
  /// A longer pause between heartbeats ends a node's steady run.
  static constexpr std::chrono::seconds longest_pause{4};

  explicit Nodes(Database& database) : database_(database) {}

  /// Stores this node's run, state and report, and what has changed about its leases. Unless `joining`, fails as a
  /// conflict if another run has taken its place.
  Result<Census> beat(const NodeRow& self, bool joining, std::span<const Lease> changed);

  /// Begins the epoch after `last`, `delay` from now. Empty if another node was quicker.
  Result<std::optional<Lease>> claim(const Lease& last, UtcTime::duration delay);

  /// Removes a node, and the rows of its recordings.
  Result<> forget(const std::string& id);

 private:
  Database& database_;
};

}  // namespace watchword::store
