#pragma once

#include <filesystem>
#include <map>

#include "config/settings/recording.hpp"

namespace watchword::archive {

using SettingsByCamera = std::map<std::string, config::Recording>;

/// The recordings' disk, in bytes.
struct DiskUse {
  std::uint64_t total = 0;
  std::uint64_t free = 0;
  std::uint64_t footage = 0;
  std::uint64_t borrowed = 0;  ///< By uploads and batch jobs on this disk, which will give it back.
  std::uint64_t database = 0;  ///< What else SQLite takes of this disk.
  bool has_data = true;        ///< The data folder is on it too.
  bool has_system = false;
};

bool on_one_disk(const std::filesystem::path& one, const std::filesystem::path& other);

/// Asks the disk for its size and its free space, and what it holds. All zero for one that does not tell.
DiskUse measure_disk(const std::filesystem::path& recordings, const std::filesystem::path& data);

/// 1 GB, or a tenth of a smaller disk.
std::uint64_t usual_reserve(std::uint64_t disk_bytes);

/// 2 GB, or a twentieth of a smaller disk.
std::uint64_t usual_thumbnail_bytes(std::uint64_t disk_bytes);

/// How a disk is shared out. What uploads have borrowed counts as free, so they never move any of this.
struct Room {
  std::uint64_t reserve = 0;
  std::uint64_t capacity = 0;  ///< The footage that fits beside the reserve and all else.
  std::uint64_t lacking = 0;   ///< Footage is past that by this much.
  bool below_reserve = false;
  std::optional<std::uint64_t> max_bytes;  ///< The overall size limit, as set or by default.
  bool by_default = false;
  std::uint64_t promised = 0;  ///< Free space that footage has yet to take, and that uploads leave alone.

  std::uint64_t limit() const { return max_bytes.value_or(capacity); }
};

/// `last_default` is the default limit that was last in force, if one was. It follows the free space, but never falls
/// below the footage that is there: neither an upgrade nor another program makes it delete any.
Room plan_room(const DiskUse& disk, const config::Storage& settings, const SettingsByCamera& cameras,
               std::optional<std::uint64_t> last_default);

/// For people: the limit, and where it comes from.
std::string describe_limit(const Room& room);

/// On a full disk, old footage goes only as new footage comes, so another program that fills the disk cannot drain the
/// archive. This is the account of that. One caller at a time.
class RoomDebt {
 public:
  /// Gives how much old footage should go, now that `written` more has come. While the reserve itself is short, that is
  /// twice as much, which wins it back.
  std::uint64_t add(const Room& room, std::uint64_t written);

  /// A whole file is mostly more than was owed, and the rest is credited.
  void pay(std::uint64_t freed) { owed_ -= static_cast<std::int64_t>(freed); }

 private:
  std::int64_t owed_ = 0;
};

/// `from` less `amount`, or zero.
constexpr std::uint64_t less(std::uint64_t from, std::uint64_t amount) { return from - std::min(from, amount); }

/// Of any limit, this much is kept for footage that has no star, however much is starred.
constexpr std::uint64_t unstarred_share(std::uint64_t limit) { return limit / 4; }

}  // namespace watchword::archive
