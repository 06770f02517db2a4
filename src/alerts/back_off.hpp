#pragma once

#include <algorithm>
#include <random>

#include "base/time.hpp"

namespace watchword::alerts {

/// About a second after one failure, and twice as long after each more, up to `longest`. It is cut by up to a fifth at
/// random, so that senders which failed together do not come back together.
inline std::chrono::milliseconds back_off(std::int64_t failures, std::chrono::seconds longest) {
  thread_local std::minstd_rand random(std::random_device{}());
  const auto doubled = std::chrono::seconds(std::int64_t{1} << std::clamp<std::int64_t>(failures - 1, 0, 30));
  return std::chrono::milliseconds(std::min(doubled, longest).count() *
                                   std::uniform_int_distribution(800, 1000)(random));
}

}  // namespace watchword::alerts
