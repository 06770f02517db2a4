#pragma once

#include <csignal>

#include "app/speech_server.hpp"
#include "cluster/agent.hpp"
#include "cluster/member.hpp"
#include "server/routes/routes.hpp"
#include "speech/batch/service.hpp"

namespace watchword::app {

/// The parts of `serve` that face other nodes and balancers. With SQLite, there are no other nodes.
class Node {
 public:
  Node(const config::Server& settings, store::Database& database, SpeechServer& speech, int cores);

  bool shares_cameras() const { return member_ != nullptr; }

  /// Joins the others, and fills in its parts of `backend`, the rest of which must live until leave().
  Result<> start(server::Backend& backend);

  /// Tells the other nodes of the key in the certificate's file.
  Result<> announce_certificate();

  /// This node's own problems, for the other nodes to show.
  void report(Problems problems) { reporter_->set_problems(std::move(problems)); }

  // These two are for any thread, and never wait.
  void stamp(store::Event& event) const;
  void take_change() const;

  /// If another node or a balancer can take over, waits for that and for the work in hand. A signal ends the wait.
  void drain(const camera::Fleet& fleet, const sigset_t& signals);

  void leave();

 private:
  bool has_work_in_hand(const camera::Fleet& fleet) const;

  const config::Server& settings_;
  store::Database& database_;
  SpeechServer& speech_;
  const int cores_;
  std::atomic<bool> draining_ = false;
  std::shared_ptr<cluster::Directory> directory_;
  std::unique_ptr<cluster::Reporter> reporter_;
  std::unique_ptr<cluster::Member> member_;
  std::unique_ptr<cluster::Agent> agent_;
  std::unique_ptr<batch::Service> batches_;
};

}  // namespace watchword::app
