#pragma once

#include <cstdint>
#include <optional>

#include "base/time.hpp"

namespace watchword::config {

/// Past any of these, the oldest go. An absent age is for ever.
struct EventLimits {
  std::optional<Duration> event_age;
  std::int64_t event_count = 10'000'000;
  std::optional<Duration> thumbnail_age;
  std::optional<std::uint64_t> thumbnail_bytes;  ///< Absent: the archive chooses, by the disk's size.
  std::optional<Duration> transcript_age;

  bool operator==(const EventLimits&) const = default;
};

}  // namespace watchword::config
