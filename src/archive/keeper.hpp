#pragma once

#include <atomic>

#include "archive/retention.hpp"

namespace watchword::archive {

/// What a change of the limits or of the clock would delete, and has not yet.
struct PendingDeletion {
  std::uint64_t bytes = 0;
  std::uint64_t files = 0;
  UtcTime due;
  std::string reason;
};

struct StorageStatus {
  std::uint64_t recording_bytes = 0;
  std::uint64_t free_bytes = 0;
  std::uint64_t total_bytes = 0;
  std::uint64_t reserve_bytes = 0;
  std::string problem;
  std::uint64_t max_bytes = 0;  ///< That footage may take: the limit that is set, or the default.
  std::optional<PendingDeletion> pending_deletion;
};

/// The archive's housekeeping, which may wait on the database: filing, and pruning footage and events. keep() is for
/// one thread; the rest is safe on any.
class Keeper {
 public:
  Keeper(const Settings& settings, Shelf& shelf, store::Database& database);

  /// One round, of which there is about one a second.
  void keep(const SettingsByCamera& cameras);

  /// Waits for pruning that is under way.
  void configure(const Settings& settings);
  Settings settings() const;

  /// How the last writes went.
  void note_writing(bool disk_full);

  /// Waits for pruning that is under way, so that footage which is there when this returns stays.
  Result<store::Star> add_star(const store::Star& star);

  StorageStatus status() const;

 private:
  /// Work that may be slow on a large store. It then runs so seldom that it takes about a hundredth of the time.
  class Chore {
   public:
    explicit Chore(Duration interval) : interval_(interval) {}
    void run_if_due(const std::function<void()>& work);

   private:
    Duration interval_;
    MonoTime due_;
  };

  StorageStatus measure() const;
  std::string keep_reserve();

  mutable std::mutex settings_mutex_;
  Settings settings_;
  Shelf& shelf_;
  store::Database& database_;
  std::atomic<bool> disk_full_ = false;
  std::atomic<bool> wrote_ = true;  ///< Since footage was last pruned for a full disk.

  std::mutex pruning_;
  Retention retention_;
  Chore ageing_{std::chrono::seconds(1)};
  Chore looking_ahead_{std::chrono::seconds(5)};
  Chore pruning_events_{std::chrono::seconds(1)};
  MonoTime next_reserve_;
  bool exhausted_ = false;

  mutable std::mutex status_mutex_;
  StorageStatus status_;
};

}  // namespace watchword::archive
