#pragma once

#include <atomic>

#include "archive/storage/deletion_guard.hpp"
#include "archive/storage/disk_meter.hpp"
#include "archive/storage/forecast.hpp"
#include "archive/storage/mover.hpp"
#include "archive/storage/retention.hpp"
#include "archive/storage/star_copies.hpp"
#include "base/problem.hpp"

namespace watchword::archive {

struct StorageStatus {
  std::uint64_t recording_bytes = 0;
  std::uint64_t free_bytes = 0;
  std::uint64_t total_bytes = 0;
  std::uint64_t reserve_bytes = 0;
  std::string problem;
  std::uint64_t max_bytes = 0;  ///< That footage may take: the limit that is set, or the default.
  std::optional<PendingDeletion> pending_deletion;

  struct Second {
    std::uint64_t recording_bytes = 0;  ///< Its part of all.
    std::uint64_t free_bytes = 0;
    std::uint64_t total_bytes = 0;
  };
  std::optional<Second> second;
  Forecast forecast;
};

/// The archive's housekeeping, which may wait on the database: filing, sharing out the disk, and pruning footage and
/// events. keep() is for one thread; the rest is safe on any, and those that change something wait for its round.
class StorageManager {
 public:
  /// `writing_problems` tells what keeps footage from being written, and must not wait.
  StorageManager(const config::Storage& settings, Catalog& catalog, store::Database& database, DiskBudget& budget,
                 std::function<Problems()> writing_problems);

  /// One round, of which there is about one a second.
  void keep(const SettingsByCamera& cameras);

  void configure(const config::Storage& settings);
  config::Storage settings() const;

  /// How the last writes went.
  void note_writing(bool disk_full);

  /// Footage that is there when this returns stays. It refuses a star that would leave too little room to record.
  Result<store::Star> add_star(const store::Star& star);
  Result<> remove_star(std::int64_t id);

  /// The same for a share link, whose row `add` stores.
  Result<> add_share(const std::string& camera, TimeRange range, const std::function<Result<>()>& add);

  /// Lets a pending deletion go ahead.
  Result<> confirm_deletion();

  /// Of the files that are finished and have no star.
  Result<> delete_footage(const std::string& camera);

  /// Of the files that are finished. Those that reach out of the range are cut.
  Result<> delete_range(const std::string& camera, TimeRange range);

  // These two never wait.
  StorageStatus status() const;
  Problems problems() const;

 private:
  /// Work that may be slow on a large store. It then runs so seldom that it takes about a hundredth of the time.
  class Chore {
   public:
    explicit Chore(Duration interval) : interval_(interval) {}
    void run_if_due(const std::function<void()>& work);
    void hurry() { due_ = {}; }

   private:
    Duration interval_;
    MonoTime due_;
  };

  using Totals = std::map<std::string, std::uint64_t>;

  StorageManager(const config::Storage& settings, Catalog& catalog, store::Database& database, DiskBudget& budget,
                 std::function<Problems()> writing_problems, const std::optional<PruningNote>& last);

  Result<> review_limits(const SettingsByCamera& cameras);
  Result<DeletionGuard::Loss> survey(const Limits& limits, UtcTime now) const;
  void share_disk();
  void save_note();
  void make_room();
  Result<> keep_second();
  Result<> order_moves();
  std::optional<std::uint64_t> overall_limit() const;
  std::uint64_t second_capacity() const;
  Result<> prune_events();
  Result<> look_at_stars();
  Result<> protect(const std::string& camera, TimeRange range, std::string_view verb,
                   const std::function<Result<>()>& add);
  std::string limit_filled_by(const Totals& starred, const std::string& camera) const;
  void publish(const std::string& failure);

  mutable std::mutex settings_mutex_;
  config::Storage settings_;
  Catalog& catalog_;
  store::Database& database_;
  DiskBudget& budget_;
  const std::function<Problems()> writing_problems_;
  std::atomic<bool> disk_full_ = false;
  std::atomic<bool> wrote_ = true;  ///< Since footage was last pruned for a full disk.

  std::mutex pruning_;
  PruneLog log_;
  Retention retention_;
  DeletionGuard guard_;
  DiskMeter meter_;
  StarCopies star_copies_;
  Chore ageing_{std::chrono::seconds(1)};
  Chore looking_ahead_{std::chrono::seconds(5)};
  Chore pruning_events_{std::chrono::seconds(1)};
  Chore starring_{std::chrono::seconds(2)};
  Chore moving_{std::chrono::seconds(1)};
  Chore forecasting_{std::chrono::seconds(10)};
  std::map<std::string, store::Recorded> lately_;
  bool has_second_ = false;
  std::uint64_t moved_bytes_ = 0;
  std::optional<PruningNote> note_;  ///< As last saved.
  MonoTime next_note_;
  std::optional<Totals> totals_;
  Totals starred_;
  DiskUse disk_;  ///< Of the first folder.
  std::optional<Room> room_;
  RoomDebt debt_;
  std::uint64_t written_ = 0;     ///< The catalog's count, at the last round.
  std::uint64_t last_freed_ = 0;  ///< For a full disk.
  std::uint64_t last_reserve_ = 0;
  bool exhausted_ = false;
  std::optional<MonoTime> cramped_until_;
  bool announced_ = false;

  mutable std::mutex status_mutex_;
  StorageStatus status_;
  Problems problems_;
  Mover mover_{catalog_, database_.node()};
};

/// How the disk would be shared out if a server started now. Changes nothing.
Room foresee_room(const Layout& layout, const Limits& limits, std::uint64_t footage_bytes);

}  // namespace watchword::archive
