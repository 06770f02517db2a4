#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <set>
#include <string>

#include "base/time.hpp"
#include "config/settings/event_limits.hpp"

namespace watchword::config {

enum class RecordMode { manual, events, continuous };

inline constexpr std::array<std::string_view, 3> record_mode_names{"manual", "events", "continuous"};

/// Every trigger. Each stands for the event types that begin with it.
std::set<std::string, std::less<>> all_triggers();

/// What is absent has no limit or, for a camera, the overall one.
struct FootageLimits {
  std::optional<std::uint64_t> max_bytes;
  std::optional<Duration> max_age;
  std::optional<Duration> event_footage_age;  ///< Footage with events is kept this long, if that is longer.

  bool operator==(const FootageLimits&) const = default;
};

/// Where footage goes as it ages.
struct SecondFolder {
  std::filesystem::path path;  ///< Empty for none.
  Duration after = std::chrono::hours(24);

  bool operator==(const SecondFolder&) const = default;
};

struct Storage {
  FootageLimits footage;
  std::optional<std::uint64_t> reserve_bytes;  ///< Absent: 1 GB, or a tenth of a smaller disk.
  EventLimits events;
  SecondFolder second;

  bool operator==(const Storage&) const = default;
};

struct Recording {
  RecordMode mode = RecordMode::events;
  Duration pre_roll = std::chrono::seconds(5);
  Duration post_roll = std::chrono::seconds(10);
  std::set<std::string, std::less<>> triggers = all_triggers();
  bool sound = true;
  FootageLimits limits;

  bool operator==(const Recording&) const = default;
};

}  // namespace watchword::config
