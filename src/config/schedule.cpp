#include "config/schedule.hpp"

#include <cstdlib>

namespace watchword::config {

const std::chrono::time_zone& time_zone_named(const std::string& name) {
  static const std::chrono::time_zone* const server_zone = [] {
    // The library does not read TZ, which is how a container is given its zone.
    const char* variable = std::getenv("TZ");
    const std::string_view named = variable == nullptr ? "" : variable;
    try {
      if (named.empty()) return std::chrono::current_zone();
      return std::chrono::locate_zone(named.substr(named.starts_with(':') ? 1 : 0));
    } catch (const std::runtime_error&) {
      return std::chrono::locate_zone("UTC");
    }
  }();
  return name.empty() ? *server_zone : *std::chrono::locate_zone(name);
}

std::optional<UtcTime> window_start(std::span<const TimeWindow> schedule, const std::string& time_zone, UtcTime time) {
  if (schedule.empty()) return std::nullopt;
  const auto& zone = time_zone_named(time_zone);
  const auto local = zone.to_local(time);
  const auto today = std::chrono::floor<std::chrono::days>(local);
  std::optional<UtcTime> latest;
  for (const TimeWindow& window : schedule) {
    for (const auto day : {today, today - std::chrono::days(1)}) {
      const auto end = day + window.to + std::chrono::days(window.to > window.from ? 0 : 1);
      if (!window.days[std::chrono::weekday(day).iso_encoding() - 1] || local < day + window.from || local >= end)
        continue;
      latest = std::max(latest, std::optional<UtcTime>(zone.to_sys(day + window.from, std::chrono::choose::earliest)));
    }
  }
  return latest;
}

}  // namespace watchword::config
