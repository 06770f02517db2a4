#pragma once

#include <condition_variable>
#include <deque>
#include <exception>
#include <memory>
#include <mutex>
#include <optional>
#include <stop_token>
#include <string_view>
#include <utility>

#include "sched/executor.hpp"
#include "sched/ledger.hpp"

namespace watchword::sched {

/// How a stage's work on one item ended. A stale item was completed, but its result had no use any more.
enum class Verdict { completed, stale, failed, cancelled };

/// What waits in a stage, as its overflow rule sees it.
struct Backlog {
  std::size_t count = 0;
  std::size_t bytes = 0;
  std::chrono::nanoseconds age{};  ///< Of the oldest item.
};

/// What an overflow rule does with a new item.
enum class Admission {
  append,
  refuse,
  replace,  ///< It takes the place of all that waits.
  evict,    ///< The same, where losing the others is not routine.
};

/// A queue whose items are worked on one at a time, in order, by whichever worker is free. Offering never waits. Every
/// item is in the ledger. Safe on any thread; close() must not be called from the stage's own work.
template <class Item>
class Stage {
 public:
  using Work = std::function<Verdict(Item& item, std::stop_token stop)>;
  using Report = std::function<void(std::string_view problem)>;

  /// `report` hears of an exception from `work`, which counts as a failure.
  Stage(Executor& executor, Work work, Report report = {})
      : core_(std::make_shared<Core>(executor, std::move(work), std::move(report))) {}
  Stage(const Stage&) = delete;
  Stage& operator=(const Stage&) = delete;
  ~Stage() { close(); }

  /// Latest value: at most one item runs and one waits, and a worker takes the newest when its turn comes.
  /// True if it replaced one.
  bool put(Item item) {
    return offer(std::move(item), 0, [](const Backlog&) { return Admission::replace; }) > 0;
  }

  /// `rule` maps the Backlog to an Admission, and so bounds the queue. It runs under the stage's lock. Gives the
  /// number of items that were lost, with this one if it is refused.
  template <class Rule>
  std::size_t offer(Item item, std::size_t bytes, const Rule& rule) {
    std::deque<Entry> dropped;  // Destroyed after the lock is released.
    const auto now = Clock::now();
    const std::scoped_lock lock(core_->mutex);
    const Admission admission = core_->closing.stop_requested() ? Admission::refuse : rule(core_->backlog(now));
    if (admission == Admission::refuse) {
      core_->ledger.refuse();
      return 1;
    }
    if (admission != Admission::append) {
      dropped = core_->drop_waiting(admission == Admission::replace ? Dropped::replaced : Dropped::evicted);
    }
    core_->waiting.push_back({std::move(item), bytes, now});
    core_->bytes += bytes;
    core_->ledger.accept();
    core_->ask_for_turn();
    return dropped.size();
  }

  Backlog backlog() const {
    const std::scoped_lock lock(core_->mutex);
    return core_->backlog(Clock::now());
  }

  /// No item starts until release(). The running one goes on.
  void hold() {
    const std::scoped_lock lock(core_->mutex);
    core_->held = true;
  }

  void release() {
    const std::scoped_lock lock(core_->mutex);
    core_->held = false;
    core_->ask_for_turn();
  }

  /// Drops the oldest items as replaced, up to the first that is not outdated.
  template <class Predicate>
  void replace_while(const Predicate& is_outdated) {
    const std::scoped_lock lock(core_->mutex);
    for (auto& waiting = core_->waiting; !waiting.empty() && is_outdated(waiting.front().item); waiting.pop_front()) {
      core_->bytes -= waiting.front().bytes;
      core_->ledger.drop(Dropped::replaced);
    }
  }

  /// Counts an item that the caller has chosen not to offer.
  void refuse() { core_->ledger.refuse(); }

  /// Cancels the items that wait. The running one goes on.
  void clear() {
    std::deque<Entry> dropped;
    const std::scoped_lock lock(core_->mutex);
    dropped = core_->drop_waiting(Dropped::cancelled);
  }

  /// Refuses new items, cancels those that wait, and asks the running one to stop.
  void cancel() {
    core_->closing.request_stop();
    clear();
  }

  /// Cancels, and returns once no work runs.
  void close() {
    cancel();
    std::unique_lock lock(core_->mutex);
    core_->finished.wait(lock, [this] { return !core_->running; });
  }

  LedgerSnapshot ledger() const { return core_->ledger.snapshot(); }

 private:
  using Clock = std::chrono::steady_clock;

  struct Entry {
    Item item;
    std::size_t bytes;
    Clock::time_point since;
  };

  /// Outlives the stage while a turn still waits in the executor.
  struct Core : std::enable_shared_from_this<Core> {
    Core(Executor& workers, Work on_item, Report on_exception)
        : executor(workers), work(std::move(on_item)), report(std::move(on_exception)) {}

    std::deque<Entry> drop_waiting(Dropped why) {
      ledger.drop(why, waiting.size());
      bytes = 0;
      return std::exchange(waiting, {});
    }

    Backlog backlog(Clock::time_point now) const {
      return {waiting.size(), bytes, waiting.empty() ? Clock::duration() : now - waiting.front().since};
    }

    void ask_for_turn() {
      if (held || waiting.empty() || std::exchange(has_turn, true)) return;
      executor.post([self = this->shared_from_this()]() noexcept { self->take_turn(); });
    }

    void take_turn() {
      std::unique_lock lock(mutex);
      if (!held && !waiting.empty()) {
        std::optional<Entry> entry = std::move(waiting.front());
        waiting.pop_front();
        bytes -= entry->bytes;
        running = true;
        const auto start = Clock::now();
        ledger.start(start - entry->since);
        lock.unlock();
        const Verdict verdict = run(entry->item);
        record(verdict, Clock::now() - start);
        entry.reset();
        lock.lock();
        running = false;
        finished.notify_all();
      }
      has_turn = false;
      ask_for_turn();
    }

    Verdict run(Item& item) {
      try {
        return work(item, closing.get_token());
      } catch (const std::exception& exception) {
        if (report) report(exception.what());
        return Verdict::failed;
      }
    }

    void record(Verdict verdict, Clock::duration ran) {
      if (verdict == Verdict::failed) return ledger.finish(Outcome::failed, ran);
      if (verdict == Verdict::cancelled) return ledger.finish(Outcome::cancelled, ran);
      ledger.finish(Outcome::completed, ran);
      if (verdict == Verdict::stale) ledger.mark_stale();
    }

    Executor& executor;
    const Work work;
    const Report report;
    Ledger ledger;
    std::stop_source closing;

    std::mutex mutex;
    std::condition_variable finished;
    std::deque<Entry> waiting;
    std::size_t bytes = 0;
    bool has_turn = false;
    bool held = false;
    bool running = false;
  };

  std::shared_ptr<Core> core_;
};

}  // namespace watchword::sched
