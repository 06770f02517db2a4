#pragma once

#include <array>
#include <chrono>
#include <cstdint>

namespace watchword::sched {

/// In milliseconds. The first five describe the recent samples; the last two count all of them.
struct LatencySummary {
  double mean = 0;
  double p50 = 0;
  double p95 = 0;
  double p99 = 0;
  double max = 0;
  std::uint64_t count = 0;
  double sum = 0;
};

/// Keeps the most recent samples, so that percentiles are exact and describe the present. One caller at a time.
class Latency {
 public:
  static constexpr std::size_t window = 1024;

  void add(std::chrono::nanoseconds sample);
  LatencySummary summary() const;

 private:
  std::array<float, window> samples_{};
  std::uint64_t count_ = 0;
  double sum_ = 0;
};

}  // namespace watchword::sched
