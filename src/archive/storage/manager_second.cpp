// What moves to the second folder, and what is pruned there.
#include "archive/storage/manager.hpp"

namespace watchword::archive {

Result<> StorageManager::order_moves() {
  constexpr std::size_t most_due = 10'000;
  auto first = on_disk([&] { return FirstFolder::read(catalog_.layout()); });
  if (!first) return std::unexpected(first.error());
  std::uint64_t here = bytes_in(first->filed) + bytes_in(catalog_.unlisted());
  moved_bytes_ = less(bytes_in(totals_.value_or(Totals())), here);
  retention_.set_oldest_unmoved(first->filed.empty() ? utc_now() : first->filed.front().start);

  const config::SecondFolder second = settings().second;
  // Moving starts well before anything would have to be deleted.
  const std::uint64_t room = room_->by_default ? std::min(room_->limit(), room_->capacity) : room_->capacity;
  std::vector<store::Recording> due;
  for (store::Recording& file : first->filed) {
    const bool crowded = disk_.total > 0 && here > room - (room / 5);
    if (second.path.empty() || due.size() == most_due || (!crowded && file.start > utc_now() - second.after)) break;
    here -= file.bytes;
    due.push_back(std::move(file));
  }
  mover_.order(second.path, std::move(due), std::move(first->dropped));
  return {};
}

Result<> StorageManager::keep_second() {
  if (settings().second.path.empty() && !has_second_) {
    catalog_.set_second_available({});
    return {};
  }
  Result<> done;
  if (const std::uint64_t wanted = mover_.wanted_bytes(); wanted > 0)
    done = retention_.free_second(wanted).transform(std::bind_front(&Mover::grant, &mover_));
  moving_.run_if_due([&] { done = order_moves().and_then([&] { return done; }); });
  return done;
}

std::optional<std::uint64_t> StorageManager::overall_limit() const {
  // The default shares out the first disk, from which footage moves instead.
  return room_->by_default && has_second_ ? std::nullopt : room_->max_bytes;
}

std::uint64_t StorageManager::second_capacity() const {
  const Mover::Status second = mover_.status();
  return has_second_ ? less(moved_bytes_ + second.free_bytes, usual_reserve(second.total_bytes)) : 0;
}

}  // namespace watchword::archive
