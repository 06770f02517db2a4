#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <string_view>

namespace watchword {

using Duration = std::chrono::microseconds;
using MonoTime = std::chrono::steady_clock::time_point;
using UtcTime = std::chrono::sys_time<std::chrono::milliseconds>;

/// From `from` up to, but not including, `to`.
struct TimeRange {
  UtcTime from;
  UtcTime to;

  bool operator==(const TimeRange&) const = default;
};

constexpr std::int64_t to_epoch_ms(UtcTime time) { return time.time_since_epoch().count(); }
constexpr UtcTime from_epoch_ms(std::int64_t count) { return UtcTime(UtcTime::duration(count)); }

/// A place on a stream's timeline. A file's starts at zero; a camera's is anchored to the monotonic clock.
struct MediaClock {
  using duration = Duration;
};
using MediaTime = std::chrono::time_point<MediaClock, Duration>;

inline MonoTime mono_now() { return std::chrono::steady_clock::now(); }
UtcTime utc_now();

constexpr double to_seconds(Duration duration) { return std::chrono::duration<double>(duration).count(); }
constexpr double to_seconds(MediaTime time) { return to_seconds(time.time_since_epoch()); }
constexpr Duration from_seconds(double seconds) {
  return std::chrono::round<Duration>(std::chrono::duration<double>(seconds));
}

/// These two hold for camera timelines only.
constexpr MediaTime to_media_time(MonoTime time) {
  return MediaTime(std::chrono::floor<Duration>(time.time_since_epoch()));
}
UtcTime to_utc(MediaTime time);

/// For example 2026-01-02T03:04:05.678Z.
std::string format_rfc3339(UtcTime time);
std::optional<UtcTime> parse_rfc3339(std::string_view text);

}  // namespace watchword
