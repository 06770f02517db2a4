#pragma once

#include "base/format.hpp"
#include "base/time.hpp"

namespace watchword::server {

/// A moment on the clocks of a time zone.
struct LocalTime {
  std::string date;      ///< 2026-01-02
  std::string clock;     ///< 04:04:05
  std::string fraction;  ///< .678
  std::string offset;    ///< +01:00

  LocalTime(UtcTime time, const std::chrono::time_zone& zone) {
    const auto ahead = std::chrono::round<std::chrono::minutes>(zone.get_info(time).offset);
    const std::string text = format_rfc3339(time + ahead);
    date = text.substr(0, 10);
    clock = text.substr(11, 8);
    fraction = text.substr(19, 4);
    const auto minutes = std::abs(ahead.count());
    offset = formatted("{}{:02}:{:02}", ahead.count() < 0 ? "-" : "+", minutes / 60, minutes % 60);
  }

  std::string rfc3339() const { return formatted("{}T{}{}{}", date, clock, fraction, offset); }
  std::string readable() const { return formatted("{} {} {}", date, clock, offset); }
};

/// In UTC, to the millisecond, with no character that a file system refuses.
inline std::string time_for_name(UtcTime time) {
  std::string text = format_rfc3339(time);
  std::ranges::replace(text, ':', '-');
  return text;
}

}  // namespace watchword::server
