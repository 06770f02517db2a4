#pragma once

#include <atomic>
#include <filesystem>
#include <memory>
#include <mutex>
#include <span>

#include "sched/ledger.hpp"
#include "store/entry.hpp"
#include "store/sql.hpp"

namespace watchword::store {

/// Holds events, in order, while the database does not take them. It is an SQLite database of the usual tables in the
/// data folder, so it outlasts a crash, and the disk bounds it. Safe on many threads; only the figures never wait.
class Spool {
 public:
  static constexpr std::string_view file_name = "spool.db";

  static Result<std::unique_ptr<Spool>> open(const std::filesystem::path& folder);

  /// Leaves it to the first add() to create the file.
  static Result<std::unique_ptr<Spool>> open_when_needed(const std::filesystem::path& folder);

  Result<> add(std::span<const Entry> events);

  enum class Sightings { included, left_out };

  /// With their thumbnails. Their ids are the spool's.
  Result<std::vector<Entry>> oldest(int count, Sightings sightings);

  /// Removes all up to and including this id. The caller takes them through the ledger.
  Result<> remove_through(std::int64_t id);

  /// Of events. Sightings count only for empty().
  std::int64_t size() const { return size_; }
  bool empty() const { return rows_ == 0; }

  /// An item is an event on its way to the database.
  sched::Ledger& ledger() { return ledger_; }

  /// Above every track's number that an older version spooled.
  std::int64_t first_unused_track() const { return first_unused_track_; }

  /// After open(). It also keeps a copy of the settings.
  Engine& engine() { return *engine_; }

 private:
  Result<> connect();
  void count_added(std::int64_t rows, std::int64_t events);

  std::filesystem::path file_;
  std::mutex mutex_;
  std::unique_ptr<Engine> engine_;
  std::int64_t removed_through_ = 0;
  std::atomic<std::int64_t> size_ = 0;
  std::atomic<std::int64_t> rows_ = 0;
  std::atomic<std::int64_t> first_unused_track_ = 1;
  sched::Ledger ledger_;
};

}  // namespace watchword::store
