#pragma once

#include "access/usage.hpp"
#include "app/commands.hpp"
#include "base/disk_budget.hpp"
#include "config/config.hpp"
#include "server/grpc/server.hpp"
#include "server/wyoming/server.hpp"

namespace watchword::app {

/// Null when speech is turned off. The model loads in the background.
std::unique_ptr<speech::Service> start_speech(const Options& options, const config::Server& settings, int cores,
                                              std::shared_ptr<DiskBudget> budget, access::Usage& usage);

/// The listeners that only speech has, as far as the settings ask for them.
class SpeechListeners {
 public:
  /// Prints each one's address.
  static Result<std::unique_ptr<SpeechListeners>> start(const config::Server& settings, speech::Service* speech,
                                                        const std::shared_ptr<const access::Gate>& gate);

  explicit SpeechListeners(speech::Service* speech) : speech_(speech) {}
  ~SpeechListeners() { drain(); }

  /// For gRPC's new connections. The files must have been checked.
  Result<> use_tls(const config::Tls& files) { return grpc_ ? grpc_->use_tls(files) : Result<>(); }

  /// Tells gRPC's balancers to send no more.
  void announce_stop() {
    if (grpc_) grpc_->announce_stop();
  }

  /// Gives the work in hand a moment to finish, and answers the rest as cancelled.
  void drain();

 private:
  speech::Service* speech_;  ///< Null once drained.
  std::unique_ptr<wyoming::Server> wyoming_;
  std::unique_ptr<rpc::Server> grpc_;
};

}  // namespace watchword::app
