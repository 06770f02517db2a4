#pragma once

#include <condition_variable>
#include <thread>

#include "archive/storage/catalog.hpp"
#include "base/problem.hpp"
#include "config/settings/recording.hpp"

namespace watchword::archive {

/// What lies in the first folder's day folders, and what has yet to be deleted in the second.
struct FirstFolder {
  /// Throws std::system_error.
  static FirstFolder read(const Layout& layout);

  std::vector<store::Recording> filed;  ///< Oldest first, and without their ends.
  std::vector<store::Recording> dropped;
};

/// Moves footage to the second folder, and deletes it there. It has a thread of its own, so that a share which hangs
/// holds up nothing else. Safe on any thread; no call waits for the second folder.
///
/// A file is copied, synced and named there before it is deleted here, so a crash leaves it in one folder or in both.
/// The first one's counts, and is copied again.
class Mover {
 public:
  struct Status {
    std::uint64_t free_bytes = 0;
    std::uint64_t total_bytes = 0;  ///< Zero while it is away.
    std::optional<Problem> problem;
  };

  /// `node` tells this server's folder from those of others on the same share.
  Mover(Catalog& catalog, std::string node) : catalog_(catalog), node_(std::move(node)) {}

  /// Replaces the work in hand. With an empty `path`, nothing more moves.
  void order(std::filesystem::path path, std::vector<store::Recording> due, std::vector<store::Recording> dropped);

  /// How much of the second folder's footage must go, to make room for what is due.
  std::uint64_t wanted_bytes() const;
  void grant(std::uint64_t pruned_bytes);

  Status status() const;

 private:
  struct Order {
    std::filesystem::path path;
    std::vector<store::Recording> due;
    std::vector<store::Recording> dropped;
  };

  void run(const std::stop_token& stop);
  Result<> carry_out(const Order& order, const std::stop_token& stop);
  Result<> link(const std::filesystem::path& path) const;
  Result<bool> find_room(std::span<const store::Recording> due);
  void drop(const store::Recording& recording) const;
  void move(const store::Recording& recording, const std::stop_token& stop);
  bool is_stalled() const;
  bool has_new_order() const;

  Catalog& catalog_;
  const std::string node_;
  std::atomic<MonoTime> busy_since_ = MonoTime::max();

  mutable std::mutex mutex_;
  std::condition_variable_any news_;
  std::optional<Order> order_;
  Status status_;
  /// On a full disk, old footage goes only as new footage comes, so nothing else that fills it can drain the archive.
  std::uint64_t needed_ = 0;
  std::uint64_t granted_ = 0;
  std::optional<MonoTime> full_since_;
  std::jthread thread_;
};

}  // namespace watchword::archive
