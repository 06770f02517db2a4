#include "access/throttle.hpp"

#include <algorithm>
#include <ranges>
#include <vector>

namespace watchword::access {

Duration Throttle::take(const std::string& key, Rate rate, MonoTime now) {
  const std::scoped_lock lock(mutex_);
  if (full_at_.size() >= most_keys) make_room();
  MonoTime& full_at = full_at_[key];
  const MonoTime next = std::max(full_at, now) + rate.interval;
  const auto wait = std::chrono::ceil<Duration>(next - now - rate.burst * rate.interval);
  if (wait > Duration::zero()) return wait;
  full_at = next;
  return {};
}

void Throttle::give_back(const std::string& key, Rate rate) {
  const std::scoped_lock lock(mutex_);
  if (const auto found = full_at_.find(key); found != full_at_.end()) found->second -= rate.interval;
}

void Throttle::make_room() {
  std::vector<MonoTime> times;
  std::ranges::copy(full_at_ | std::views::values, std::back_inserter(times));
  const auto cut = times.begin() + std::ssize(times) / 4;
  std::ranges::nth_element(times, cut);
  std::erase_if(full_at_, [&](const auto& entry) { return entry.second <= *cut; });
}

}  // namespace watchword::access
