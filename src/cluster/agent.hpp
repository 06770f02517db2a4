#pragma once

#include <atomic>
#include <thread>

#include "config/config.hpp"
#include "speech/service/service.hpp"

namespace watchword::cluster {

/// From 1 to 100, in inverse proportion to how long a short clip would take from now. Zero if none can be done.
int speech_weight(speech::Service* speech);

/// Answers HAProxy's agent check: one line for each connection. Safe on any thread.
class Agent {
 public:
  /// `speech` is null when it is turned off.
  static Result<std::unique_ptr<Agent>> start(const config::Address& address, speech::Service* speech);
  ~Agent();

  std::uint16_t port() const { return port_; }

  void announce_stop() { draining_ = true; }

  /// Whether a balancer has asked lately, and so may send work.
  bool is_heeded() const;

  /// Whether balancers have had time to act on announce_stop().
  bool has_been_heard() const;

 private:
  struct Listener;

  Agent(const config::Address& address, speech::Service* speech);
  void accept(const std::stop_token& stop);

  const std::unique_ptr<Listener> listener_;
  const std::uint16_t port_;
  speech::Service* const speech_;
  std::atomic<bool> draining_ = false;
  std::atomic<MonoTime> last_asked_ = MonoTime::min();
  std::atomic<MonoTime> first_told_ = MonoTime::max();
  std::jthread thread_;
};

}  // namespace watchword::cluster
