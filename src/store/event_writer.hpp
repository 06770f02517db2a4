#pragma once

#include <condition_variable>
#include <cstdint>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

#include "base/problem.hpp"
#include "sched/ledger.hpp"
#include "store/database.hpp"

namespace watchword::store {

/// Stores events in order and once each, in batches, on its own thread, and ends what dead servers left open. What the
/// database refuses or keeps waiting, a second thread moves to the spool. So memory fills only if the disk fails too:
/// then new events lose their thumbnails, which the ledger counts as stale, and at last are refused. A superseded
/// event is stale too.
class EventWriter {
 public:
  static constexpr std::size_t most_thumbnail_bytes = 32 << 20;
  static constexpr std::size_t most_event_bytes = 64 << 20;

  /// Whether the data folder may take this many bytes of thumbnails. It must not wait.
  using HasRoom = std::function<bool(std::uint64_t bytes)>;

  /// `on_stored` runs on the writer's thread. Its event has an id, and no longer the thumbnail's bytes.
  EventWriter(Database& database, std::function<void(const Entry&)> on_stored, HasRoom has_room = {},
              CommitPolicy policy = {});

  /// Flushes and joins. What is still in memory then is counted as cancelled.
  ~EventWriter();

  /// `epoch` is that of the camera's lease, if it has one. Any thread; never waits.
  void submit(events::Event event, std::int64_t epoch = 0);

  /// Tells what a camera's newest frame shows, which keeps its visit going, and ends it at the right time after a
  /// crash. Any thread; never waits.
  void note_seen(const std::string& camera, UtcTime time, bool motion, std::span<const events::TrackView> tracks,
                 std::shared_ptr<const events::Portrait> portrait = {});

  /// Waits until what was submitted is in the database or the spool, unless the disk refuses it or hangs. Meanwhile it
  /// calls `still_working` several times a second.
  void flush(const std::function<void()>& still_working = {});

  Problems problems() const;

  /// An event is completed here once it is in the database or the spool.
  sched::LedgerSnapshot ledger() const;

  /// Of the way from the spool to the database. With SQLite, empty until the spool is needed.
  std::optional<sched::LedgerSnapshot> spool_ledger() const;

 private:
  struct Waiting {
    Entry event;
    MonoTime since;
    bool lost_thumbnail = false;
  };

  /// A copy of the queue's front, which stays in the queue until either thread has stored it.
  struct Batch {
    std::vector<Entry> events;
    std::uint64_t first = 0;  ///< Its place among all that were ever queued.
    MonoTime started;
  };

  struct Sighting {
    UtcTime time;
    bool motion = false;
    std::vector<events::TrackView> tracks;
    std::shared_ptr<const events::Portrait> portrait;
  };

  // These need the lock.
  void enqueue(Entry event, bool lost_thumbnail);
  void enqueue_sightings();
  Batch copy_batch() const;
  void settle(const Batch& batch);
  MonoTime spill_time() const;
  void count_lost(std::uint64_t events, std::uint64_t thumbnails);

  void write_until(const std::stop_token& stop);
  Result<> write(Batch batch);
  Result<> replay();
  Result<> replay_singly();
  Result<> leave_spool(std::span<const Entry> events, std::int64_t last, std::span<const std::int64_t> lost_uids = {});
  void end_abandoned();
  void announce(std::span<Entry> events);
  void note_outcome(std::string& fault, const Result<>& outcome, std::string_view bad, std::string_view good);

  void spill_until(const std::stop_token& stop);
  void fit_thumbnails(Batch& batch) const;
  void report_losses();

  Database& database_;
  Spool& spool_;
  const std::function<void(const Entry&)> on_stored_;
  const HasRoom has_room_;
  const CommitPolicy policy_;
  const std::int64_t first_uid_;
  sched::Ledger ledger_;

  mutable std::mutex mutex_;
  std::condition_variable_any changed_;
  std::deque<Waiting> queue_;
  std::map<std::string, Sighting> sightings_;  ///< The newest for each camera.
  std::size_t thumbnail_bytes_ = 0;
  std::size_t event_bytes_ = 0;
  std::int64_t last_uid_ = first_uid_;
  std::uint64_t settled_ = 0;
  int flushing_ = 0;
  bool spilling_ = false;
  std::uint64_t failed_spills_ = 0;
  std::string database_fault_;
  std::string spool_fault_;
  std::optional<MonoTime> spooled_since_;
  std::optional<MonoTime> event_lost_;
  std::optional<MonoTime> thumbnail_lost_;
  std::uint64_t unreported_events_ = 0;
  std::uint64_t unreported_thumbnails_ = 0;

  // The writing thread.
  std::int64_t announced_uid_ = first_uid_;
  bool earlier_runs_ended_ = false;

  // The spilling thread.
  MonoTime next_report_;

  std::jthread writing_thread_;
  std::jthread spilling_thread_;
};

}  // namespace watchword::store
