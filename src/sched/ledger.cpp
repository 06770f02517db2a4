#include "sched/ledger.hpp"

namespace watchword::sched {

bool Counts::balances() const {
  return offered == refused + accepted && stale <= completed &&
         accepted == queued + running + completed + failed + replaced + evicted + expired + cancelled;
}

void Ledger::refuse() {
  const std::scoped_lock lock(mutex_);
  ++counts_.offered;
  ++counts_.refused;
}

void Ledger::accept() {
  const std::scoped_lock lock(mutex_);
  ++counts_.offered;
  ++counts_.accepted;
  ++counts_.queued;
}

void Ledger::drop(Dropped why, std::uint64_t count) {
  const std::scoped_lock lock(mutex_);
  counts_.queued -= count;
  switch (why) {
    case Dropped::replaced:
      counts_.replaced += count;
      break;
    case Dropped::evicted:
      counts_.evicted += count;
      break;
    case Dropped::expired:
      counts_.expired += count;
      break;
    case Dropped::cancelled:
      counts_.cancelled += count;
      break;
  }
}

void Ledger::start(std::chrono::nanoseconds waited) {
  const std::scoped_lock lock(mutex_);
  --counts_.queued;
  ++counts_.running;
  wait_.add(waited);
}

void Ledger::finish(Outcome outcome, std::chrono::nanoseconds ran) {
  const std::scoped_lock lock(mutex_);
  --counts_.running;
  switch (outcome) {
    case Outcome::completed:
      ++counts_.completed;
      break;
    case Outcome::failed:
      ++counts_.failed;
      break;
    case Outcome::cancelled:
      ++counts_.cancelled;
      break;
    case Outcome::expired:
      ++counts_.expired;
      break;
  }
  run_.add(ran);
}

void Ledger::mark_stale() {
  const std::scoped_lock lock(mutex_);
  ++counts_.stale;
}

LedgerSnapshot Ledger::snapshot() const {
  std::unique_lock lock(mutex_);
  const Counts counts = counts_;
  const Latency wait = wait_;
  const Latency run = run_;
  lock.unlock();  // Sorting the samples must not hold up the stage.
  return {counts, wait.summary(), run.summary()};
}

}  // namespace watchword::sched
