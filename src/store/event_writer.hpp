#pragma once

#include <condition_variable>
#include <cstdint>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

#include "sched/ledger.hpp"
#include "store/database.hpp"

namespace watchword::store {

/// Stores events in order and once each, in batches, on its own thread. While the database is out of reach they go to
/// its spool, or else wait in memory. When too much is waiting there, new events lose their thumbnails, which the
/// ledger counts as stale once the event is stored; after that they are refused. A superseded event is stale too.
class EventWriter {
 public:
  static constexpr std::size_t most_events = 10'000;
  static constexpr std::size_t most_thumbnail_bytes = 16 << 20;
  static constexpr std::size_t most_text_bytes = 8 << 20;

  /// `on_stored` runs on the writer's thread. Its event has an id, and no longer the thumbnail's bytes.
  EventWriter(Database& database, std::function<void(const Event&)> on_stored);

  /// Flushes and joins. What is still waiting then is counted as cancelled.
  ~EventWriter();

  /// Any thread; never waits.
  void submit(Event event);

  /// Waits until what was submitted is stored or given up, for at most about a second.
  void flush();

  /// An event is completed here once it is in the database or the spool.
  sched::LedgerSnapshot ledger() const;

  /// Of the way from the spool to the database. Empty where there is no spool.
  std::optional<sched::LedgerSnapshot> spool_ledger() const;

 private:
  struct Waiting {
    Event event;
    MonoTime since;
    bool lost_thumbnail = false;
  };

  /// What the events that are queued or being written hold.
  struct Load {
    std::size_t thumbnail_bytes = 0;
    std::size_t text_bytes = 0;
  };

  void run(std::stop_token stop);
  std::vector<Waiting> take_batch(std::stop_token stop);
  void write(std::vector<Waiting> batch, std::stop_token stop);
  sched::Outcome store(std::span<Event> events, std::stop_token stop);
  bool spooling() const;
  void replay();
  void announce(std::span<Event> events);
  void report_losses();

  Database& database_;
  std::function<void(const Event&)> on_stored_;
  sched::Ledger ledger_;
  sched::Ledger spool_ledger_;

  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::deque<Waiting> queue_;
  Load load_;
  std::int64_t last_uid_;
  std::uint64_t accepted_ = 0;
  std::uint64_t settled_ = 0;
  std::uint64_t unreported_events_ = 0;
  std::uint64_t unreported_thumbnails_ = 0;

  // The writer's thread.
  MonoTime next_report_;
  MonoTime next_replay_;
  std::jthread thread_;
};

}  // namespace watchword::store
