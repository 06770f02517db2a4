#pragma once

#include "app/commands.hpp"
#include "base/disk_budget.hpp"
#include "config/config.hpp"
#include "server/grpc/server.hpp"
#include "server/wyoming/server.hpp"

namespace watchword::app {

/// The speech service of `serve`, with the listeners that only speech has. With speech turned off it holds nothing.
class SpeechServer {
 public:
  ~SpeechServer() { drain(); }

  /// Prints each listener's address. The model loads in the background. Without a `gate`, only the settings' token
  /// counts.
  Result<> start(const Options& options, const config::Server& settings,
                 std::shared_ptr<const access::Gate> gate = nullptr, std::shared_ptr<DiskBudget> budget = nullptr);

  speech::Service* service() const { return service_.get(); }

  /// For gRPC's new connections. The files must have been checked.
  Result<> use_tls(const config::Tls& files) { return grpc_ ? grpc_->use_tls(files) : Result<>(); }

  /// Tells gRPC's balancers to send no more.
  void announce_stop() {
    if (grpc_) grpc_->announce_stop();
  }

  /// Gives the work in hand a moment to finish, and answers the rest as cancelled.
  void drain();

  /// Drains first. The gate is not used after this.
  void stop_listening();

 private:
  std::unique_ptr<speech::Service> service_;
  std::unique_ptr<rpc::Server> grpc_;
  std::unique_ptr<wyoming::Server> wyoming_;
  bool drained_ = false;
};

}  // namespace watchword::app
