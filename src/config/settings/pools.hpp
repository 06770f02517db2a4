#pragma once

#include <map>
#include <optional>
#include <string>

#include "base/time.hpp"

namespace watchword::config {

/// What a full queue does with a new job.
enum class Reject { refuse, drop_oldest, drop_lower };

/// What is absent keeps the pool's own default.
struct Pool {
  std::optional<int> core_threads;
  std::optional<int> max_threads;
  std::optional<int> queue_size;
  std::optional<Duration> keep_alive;
  Reject reject = Reject::drop_lower;
};

/// By the names in the load report.
using Pools = std::map<std::string, Pool>;

}  // namespace watchword::config
