#pragma once

#include <atomic>
#include <filesystem>
#include <memory>
#include <span>

#include "store/event.hpp"
#include "store/sql.hpp"

namespace watchword::store {

/// Holds events, in order, while PostgreSQL is down. It is an SQLite database of the usual tables in the data folder,
/// so it outlasts a crash. One caller at a time, but for size().
class Spool {
 public:
  static constexpr std::string_view file_name = "spool.db";

  /// Past the first, events lose their thumbnails; past the second, they are refused.
  static constexpr std::int64_t most_bytes_with_thumbnails = 512 << 20;
  static constexpr std::int64_t most_bytes = 1 << 30;

  static Result<std::unique_ptr<Spool>> open(const std::filesystem::path& folder);

  Result<> add(std::span<Event> events);

  /// With their thumbnails.
  Result<std::vector<Event>> oldest(int count);
  Result<> remove_oldest(int count);

  std::int64_t size() const { return size_; }

  /// It also keeps a copy of the settings.
  Engine& engine() { return *engine_; }

 private:
  std::unique_ptr<Engine> engine_;
  std::atomic<std::int64_t> size_ = 0;
};

}  // namespace watchword::store
