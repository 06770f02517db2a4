#pragma once

#include <chrono>
#include <cstdint>
#include <mutex>

#include "sched/latency.hpp"

namespace watchword::sched {

/// In every snapshot: offered = refused + accepted; accepted = queued + running + the outcomes; stale <= completed.
struct Counts {
  std::uint64_t offered = 0;
  std::uint64_t refused = 0;
  std::uint64_t accepted = 0;
  std::uint64_t queued = 0;
  std::uint64_t running = 0;
  std::uint64_t completed = 0;
  std::uint64_t failed = 0;
  std::uint64_t replaced = 0;
  std::uint64_t evicted = 0;
  std::uint64_t expired = 0;
  std::uint64_t cancelled = 0;
  std::uint64_t stale = 0;

  bool balances() const;
};

struct LedgerSnapshot {
  Counts counts;
  LatencySummary wait;
  LatencySummary run;
};

/// How queued work left without running.
enum class Dropped { replaced, evicted, expired, cancelled };

/// How running work ended.
enum class Outcome { completed, failed, cancelled, expired };

/// Accounts for every item offered to one stage. Safe on any thread; each call is one atomic step.
class Ledger {
 public:
  void refuse();
  void accept();
  void drop(Dropped why, std::uint64_t count = 1);
  void start(std::chrono::nanoseconds waited);
  void finish(Outcome outcome, std::chrono::nanoseconds ran);

  /// A completed result was thrown away, because its stream or settings had gone.
  void mark_stale();

  LedgerSnapshot snapshot() const;

 private:
  mutable std::mutex mutex_;
  Counts counts_;
  Latency wait_;
  Latency run_;
};

}  // namespace watchword::sched
