#include "sched/latency.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

namespace watchword::sched {

void Latency::add(std::chrono::nanoseconds sample) {
  const double milliseconds = std::chrono::duration<double, std::milli>(sample).count();
  samples_[count_++ % window] = static_cast<float>(milliseconds);
  sum_ += milliseconds;
}

LatencySummary Latency::summary() const {
  if (count_ == 0) return {};
  std::vector<float> recent(samples_.begin(), samples_.begin() + std::min<std::uint64_t>(count_, window));
  std::ranges::sort(recent);
  const auto size = static_cast<double>(recent.size());
  const auto percentile = [&](double share) { return recent[static_cast<std::size_t>(std::ceil(share * size)) - 1]; };
  return {.mean = std::accumulate(recent.begin(), recent.end(), 0.0) / size,
          .p50 = percentile(0.5),
          .p95 = percentile(0.95),
          .p99 = percentile(0.99),
          .max = recent.back(),
          .count = count_,
          .sum = sum_};
}

}  // namespace watchword::sched
