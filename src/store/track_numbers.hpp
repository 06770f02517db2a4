#pragma once

#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>

#include "store/database.hpp"

namespace watchword::store {

/// Gives each track a number that no other has had, on any camera or node. It reserves blocks in the database ahead of
/// need, on its own thread. If they run out during an outage, it counts on from a random place far above them.
class TrackNumbers {
 public:
  static constexpr std::int64_t block_size = 20'000;

  /// Waits for the first block, unless the database is down.
  explicit TrackNumbers(Database& database);

  /// Any thread; never waits. The numbers fit a JavaScript number, and do not always rise.
  std::int64_t next();

 private:
  struct Block {
    std::int64_t next;
    std::int64_t end;
  };

  bool reserve();
  void run(const std::stop_token& stop);

  Database& database_;
  std::mutex mutex_;
  std::condition_variable_any running_low_;
  std::deque<Block> blocks_;  ///< Two at most.
  std::int64_t left_ = 0;
  std::int64_t unreserved_;
  std::jthread thread_;
};

}  // namespace watchword::store
