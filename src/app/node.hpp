#pragma once

#include <csignal>

#include "app/speech_listeners.hpp"
#include "cluster/agent.hpp"
#include "cluster/member.hpp"
#include "speech/batch/service.hpp"

namespace watchword::app {

/// Null unless the settings ask for one. Prints its address.
Result<std::unique_ptr<cluster::Agent>> start_agent(const config::Server& settings, speech::Service* speech);

/// Of the key in the certificate's file. Empty without TLS.
Result<std::string> certificate_pin(const config::Server& settings);

/// The parts of `serve` that face other nodes and balancers.
class Node {
 public:
  /// Starts this node's cameras: all of them, unless there is a `directory` of nodes that share them.
  Node(const config::Server& settings, store::Database& database, const std::shared_ptr<cluster::Directory>& directory,
       camera::Fleet& fleet, const cluster::Reporter::Sources& sources, std::string pin, int cores);

  cluster::Reporter& reporter() { return reporter_; }
  batch::Service* batches() const { return batches_.get(); }
  const std::atomic<bool>& draining() const { return draining_; }

  /// There is news for the other nodes. For any thread, and never waits.
  void take_change() const;

  /// If another node or a balancer can take over, waits for that and for the work in hand. A signal ends the wait.
  void drain(cluster::Agent* agent, const sigset_t& signals);

  void leave();

 private:
  bool has_work_in_hand() const;

  const Duration longest_drain_;
  const camera::Fleet& fleet_;
  speech::Service* const speech_;
  const std::shared_ptr<const cluster::Directory> directory_;
  std::atomic<bool> draining_ = false;
  cluster::Reporter reporter_;
  const std::unique_ptr<batch::Service> batches_;
  const std::unique_ptr<cluster::Member> member_;
};

}  // namespace watchword::app
