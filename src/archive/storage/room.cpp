#include "archive/storage/room.hpp"

#include <sys/stat.h>

#include <algorithm>
#include <ranges>

#include "base/disk_budget.hpp"

namespace watchword::archive {
namespace {

/// Footage takes many hours to grow by this much, so free space beyond it can be lent to uploads.
constexpr std::uint64_t largest_promise = 50'000'000'000;

bool has_a_limit(const config::Storage& settings, const SettingsByCamera& cameras) {
  const auto limited = [](const config::FootageLimits& limits) { return limits.max_bytes || limits.max_age; };
  return limited(settings.footage) || settings.reserve_bytes ||
         (!cameras.empty() && std::ranges::all_of(cameras | std::views::values, limited, &config::Recording::limits));
}

/// The most that the cameras' own limits allow together.
std::uint64_t own_limits_together(const SettingsByCamera& cameras) {
  std::uint64_t bytes = 0;
  for (const config::Recording& camera : cameras | std::views::values) {
    if (!camera.limits.max_bytes) return UINT64_MAX;
    bytes += *camera.limits.max_bytes;
  }
  return bytes;
}

}  // namespace

bool on_one_disk(const std::filesystem::path& one, const std::filesystem::path& other) {
  struct stat first{};
  struct stat second{};
  return stat(one.c_str(), &first) == 0 && stat(other.c_str(), &second) == 0 && first.st_dev == second.st_dev;
}

DiskUse measure_disk(const std::filesystem::path& recordings, const std::filesystem::path& data) {
  std::error_code error;
  const auto space = std::filesystem::space(recordings, error);
  if (error || space.capacity == 0) return {};
  return {.total = space.capacity,
          .free = space.available,
          .has_data = on_one_disk(recordings, data),
          .has_system = on_one_disk(recordings, "/")};
}

std::uint64_t usual_reserve(std::uint64_t disk_bytes) {
  return std::min<std::uint64_t>(1'000'000'000, disk_bytes / 10);
}

std::uint64_t usual_thumbnail_bytes(std::uint64_t disk_bytes) {
  return std::min<std::uint64_t>(2'000'000'000, disk_bytes / 20);
}

Room plan_room(const DiskUse& disk, const config::Storage& settings, const SettingsByCamera& cameras,
               std::optional<std::uint64_t> last_default) {
  Room room{.max_bytes = settings.footage.max_bytes};
  if (disk.total == 0) return room;
  const std::uint64_t free = disk.free + disk.borrowed;
  room.reserve = settings.reserve_bytes.value_or(usual_reserve(disk.total));
  room.below_reserve = free < room.reserve;
  // The database's room is set aside before it needs it, so that its growth costs no footage.
  const bool sets_aside = disk.has_data && !settings.reserve_bytes;
  const std::uint64_t kept = room.reserve + (sets_aside ? less(usual_thumbnail_bytes(disk.total), disk.database) : 0);
  room.capacity = less(disk.footage + free, kept);
  room.lacking = less(kept, free);

  room.by_default = (disk.has_data || disk.has_system) && !has_a_limit(settings, cameras);
  if (room.by_default) {
    room.max_bytes =
        std::max((disk.footage + free) / 2, std::min(last_default.value_or(UINT64_MAX), disk.footage + free / 2));
  }
  const std::uint64_t most = std::min({room.limit(), room.capacity, own_limits_together(cameras)});
  if (disk.has_data) room.promised = std::min(less(most, disk.footage), largest_promise);
  return room;
}

std::string describe_limit(const Room& room) {
  if (room.by_default) {
    return formatted("footage may take {}, half of the free space; storage.max_size sets another limit",
                     spell_bytes(room.limit()));
  }
  if (room.max_bytes && *room.max_bytes <= room.capacity)
    return formatted("footage may take {} (storage.max_size)", spell_bytes(room.limit()));
  return formatted("footage may take {}, which leaves {} of its disk free (storage.reserve)",
                   spell_bytes(room.capacity), spell_bytes(room.reserve));
}

std::uint64_t RoomDebt::add(const Room& room, std::uint64_t written) {
  const auto more = static_cast<std::int64_t>(room.below_reserve ? 2 * written : written);
  owed_ = room.lacking == 0 ? 0 : std::min(owed_ + more, static_cast<std::int64_t>(room.lacking));
  return std::max<std::int64_t>(owed_, 0);
}

}  // namespace watchword::archive
