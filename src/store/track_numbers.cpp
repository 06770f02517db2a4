#include "store/track_numbers.hpp"

#include <random>

#include "base/wait.hpp"
#include "sched/lane.hpp"
#include "store/spool.hpp"

namespace watchword::store {

TrackNumbers::TrackNumbers(Database& database) : database_(database) {
  std::random_device random;
  unreserved_ = std::uniform_int_distribution<std::int64_t>(std::int64_t{1} << 48, std::int64_t{1} << 52)(random);
  if (database_.problem().empty()) reserve();
  thread_ = std::jthread(std::bind_front(&TrackNumbers::run, this));
}

std::int64_t TrackNumbers::next() {
  const std::scoped_lock lock(mutex_);
  if (blocks_.empty()) return unreserved_++;
  const std::int64_t number = blocks_.front().next++;
  if (blocks_.front().next == blocks_.front().end) blocks_.pop_front();
  if (--left_ == block_size / 2) running_low_.notify_one();
  return number;
}

bool TrackNumbers::reserve() {
  const auto end = database_.engine().run(Access::write, [&](Transaction& sql) {
    return sql
        .value(R"(INSERT INTO counters VALUES ('track', $1) ON CONFLICT (name) DO UPDATE
                  SET unused = CASE WHEN counters.unused + $2 > $1 THEN counters.unused + $2 ELSE $1 END RETURNING unused)",
               {database_.spool()->first_unused_track() + block_size, block_size})
        .integer();
  });
  if (!end) return false;
  const std::scoped_lock lock(mutex_);
  blocks_.push_back({*end - block_size, *end});
  left_ += block_size;
  return true;
}

void TrackNumbers::run(const std::stop_token& stop) {
  sched::named_thread("track-numbers")();
  do {
    std::unique_lock lock(mutex_);
    if (!running_low_.wait(lock, stop, [this] { return left_ <= block_size / 2; })) return;
  } while (reserve() || sleep_until(mono_now() + std::chrono::seconds(1), stop));
}

}  // namespace watchword::store
