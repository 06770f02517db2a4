#pragma once

#include <vector>

#include "archive/storage/room.hpp"

namespace watchword::archive {

/// All the settings by which something is pruned.
struct Limits {
  config::Storage overall;
  SettingsByCamera cameras;

  bool operator==(const Limits&) const = default;
};

/// A camera's own limits, with the overall ages where it has none.
config::FootageLimits limits_of(const std::string& camera, const SettingsByCamera& cameras,
                                const config::Storage& overall);

/// `wanted`, but with each limit of `earlier` that keeps more. `usual_reserve` stands for a reserve that is not set.
Limits loosest(const Limits& earlier, Limits wanted, std::uint64_t usual_reserve);

/// Whether `wanted` keeps less than `earlier` in any way.
bool is_tighter(const Limits& wanted, const Limits& earlier, std::uint64_t usual_reserve);

/// What pruning went by, as the data folder remembers it for the next start.
struct PruningNote {
  Limits limits;  ///< Of the cameras' settings, only the limits are kept.
  UtcTime time;
  std::optional<std::uint64_t> default_bytes;

  std::string text() const;

  /// Empty if it cannot be read.
  static std::optional<PruningNote> parse(const std::string& text);

  /// A default that is far below the footage was chosen for another archive.
  std::optional<std::uint64_t> default_for(std::uint64_t footage) const {
    return default_bytes >= footage - footage / 5 ? default_bytes : std::nullopt;
  }
};

}  // namespace watchword::archive
