#pragma once

#include <condition_variable>
#include <thread>

#include "camera/fleet.hpp"
#include "cluster/cost_meter.hpp"
#include "cluster/directory.hpp"
#include "cluster/faults.hpp"
#include "cluster/reporter.hpp"

namespace watchword::cluster {

/// Null unless the database is shared.
std::shared_ptr<Directory> open_directory(store::Database& database);

/// This server as one of the nodes on a database: it sends heartbeats, takes leases, and runs the cameras that it
/// holds. It stops a camera only on hearing that another has it, so an outage stops none. Safe on any thread.
class Member {
 public:
  /// The next holder connects this long before its lease begins, so that a planned move loses no footage.
  static constexpr std::chrono::seconds handover{4};

  /// Waits for the first heartbeat, and so starts this node's cameras.
  Member(store::Database& database, std::shared_ptr<Directory> directory, camera::Fleet& fleet,
         const Reporter& reporter);

  /// There is news for the others. Never waits.
  void wake();

  /// Asks the others to take its cameras.
  void announce_stop();

  /// Whether no camera is left that another node would take.
  bool has_handed_over() const;

  /// Frees what it still holds.
  void leave();

 private:
  struct Holding {
    store::Lease lease;
    CostMeter meter{lease.cost};
    std::optional<UtcTime> until;  ///< Another node has the next epoch, from a little before then.
  };

  void run(const std::stop_token& stop);
  void beat();
  Result<store::Census> send_heartbeat(const std::string& state);
  std::vector<store::Lease> lease_changes();
  void claim_share(Roster& roster);
  void follow(const Roster& roster);
  std::vector<std::string> enabled_cameras() const;
  void resume_remembered();
  void run_holdings();

  store::Database& database_;
  store::Nodes nodes_;
  const std::shared_ptr<Directory> directory_;
  const std::string run_;
  camera::Fleet& fleet_;
  const Reporter& reporter_;

  mutable std::mutex mutex_;
  std::condition_variable_any woken_;
  bool has_news_ = false;
  bool draining_ = false;

  // The heartbeat's thread.
  bool joined_ = false;
  bool alone_ = true;
  std::map<std::string, Holding> holdings_;
  std::string remembered_;
  std::string problem_;
  Faults faults_;
  std::jthread thread_;
};

}  // namespace watchword::cluster
