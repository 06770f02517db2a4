#pragma once

#include "camera/onvif/driver.hpp"
#include "sched/pool.hpp"

namespace watchword::onvif {

/// Runs all that waits for an ONVIF camera. A camera that is steered gets two threads: one for moves, and one for
/// questions, so that none of those holds up a stop. Every queue is bounded. Safe on any thread; no call waits.
class Service {
 public:
  /// A job either runs, or `failed` hears why not. Both happen on any thread.
  using Lookup = std::function<void(const std::stop_token&)>;
  using Question = std::function<Result<>(Head&, const Driver&, const std::stop_token&)>;
  using Failed = std::function<void(const Error&)>;

  /// `exists` says whether a camera is still configured. The threads of one that is not are ended in time.
  Service(std::function<bool(const std::string&)> exists, AwayNotes::Save save_away);
  ~Service();

  /// For work on a camera that is not configured yet.
  void look_up(Lookup job, Failed failed, std::stop_token client);

  /// `failed` also hears the error that the question returns.
  void ask(Target target, Question question, Failed failed);

  void move(Target target, Move move, Driver::Done done);

  /// Starts to stop every continuous move, and refuses further ones.
  void request_stop();

  /// Of the moves, by camera.
  std::map<std::string, sched::LedgerSnapshot> ledgers() const;

 private:
  struct Station;

  std::shared_ptr<Station> station(const std::string& camera);

  const std::function<bool(const std::string&)> exists_;
  AwayNotes away_;
  mutable std::mutex mutex_;
  std::map<std::string, std::shared_ptr<Station>> stations_;
  sched::Pool lookups_;
};

}  // namespace watchword::onvif
