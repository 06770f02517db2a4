#pragma once

#include <cstdint>
#include <optional>

#include "base/time.hpp"

namespace watchword::store {

/// Past any of these, the oldest go. An absent age is for ever.
struct EventLimits {
  std::optional<Duration> event_age;
  std::int64_t event_count = 10'000'000;
  std::optional<Duration> thumbnail_age;
  std::uint64_t thumbnail_bytes = 2'000'000'000;
  std::optional<Duration> transcript_age;
};

}  // namespace watchword::store
