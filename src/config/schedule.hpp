#pragma once

#include <bitset>
#include <optional>
#include <span>
#include <string>

#include "base/time.hpp"

namespace watchword::config {

/// Hours on the local clock. One whose `to` is not after its `from` ends on the next day.
struct TimeWindow {
  std::bitset<7> days = 0x7F;  ///< On which it starts. Monday is the first.
  std::chrono::minutes from{};
  std::chrono::minutes to = std::chrono::days(1);
};

/// `name` is an IANA name, or empty for the zone that TZ names, or else the system's.
const std::chrono::time_zone& time_zone_named(const std::string& name);

/// When the window began that `time` is in. Of several, the one that began last.
std::optional<UtcTime> window_start(std::span<const TimeWindow> schedule, const std::string& time_zone, UtcTime time);

}  // namespace watchword::config
