#pragma once

#include <condition_variable>
#include <thread>

#include "camera/onvif/arrival.hpp"
#include "camera/onvif/away_notes.hpp"
#include "camera/onvif/link.hpp"
#include "sched/ledger.hpp"

namespace watchword::onvif {

enum class Delivery { sent, replaced };

/// Moves one camera, on a thread of its own, and keeps its analysis paused until it is at rest. At most one move waits;
/// a later one replaces it. Safe on any thread. Its end stops a continuous move, and waits a second for that at most.
class Driver {
 public:
  /// A continuous move is stopped this long after it was last asked for.
  static constexpr std::chrono::milliseconds lease{1500};

  using Done = std::function<void(Result<Delivery>)>;

  /// `away` hears when the camera may have left its view, and when it has come to rest at home.
  Driver(Link& link, AwayNotes& away);

  /// Never waits. `done` is called once, on any thread.
  void submit(Target target, Move move, Done done);

  void request_stop() { thread_.request_stop(); }
  bool is_moving() const { return moving_; }
  bool is_idle() const;
  sched::LedgerSnapshot ledger() const { return ledger_.snapshot(); }

 private:
  struct Order {
    Target target;
    Move move;
    Done done;
    MonoTime asked;
  };

  /// From the first move until the camera is at rest.
  struct Movement {
    Target target;
    std::shared_ptr<Head> head;
    Axes velocity;
    MonoTime lease_end;
    std::optional<Arrival> arrival;  ///< Absent during a continuous move.
    MonoTime next_step;
    bool homeward = false;
  };

  void run(const std::stop_token& stop);
  void carry_out(Order& order, const std::stop_token& stop);
  Result<> start(Order& order, const std::stop_token& stop);
  Result<> halt(const std::stop_token& stop);
  void follow(const std::stop_token& stop);
  void end_movement();
  void wind_up();
  bool is_running() const { return movement_ && !movement_->arrival; }

  Link& link_;
  AwayNotes& away_;
  sched::Ledger ledger_;
  std::optional<Movement> movement_;  ///< The thread's alone.
  std::atomic<bool> moving_ = false;

  mutable std::mutex mutex_;
  std::condition_variable_any wake_;
  std::optional<Order> waiting_;
  std::stop_source poll_stop_;  ///< Lets an order cut short a question about the position.
  bool busy_ = false;
  bool closed_ = false;

  std::jthread thread_;
};

}  // namespace watchword::onvif
