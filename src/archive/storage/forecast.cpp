#include "archive/storage/forecast.hpp"

#include <algorithm>

namespace watchword::archive {

Forecast forecast(const std::map<std::string, store::Recorded>& lately, const Limits& limits, std::uint64_t room,
                  UtcTime now) {
  using Days = std::chrono::duration<double, std::chrono::days::period>;
  Forecast made;
  double all_per_day = 0;
  for (const auto& [camera, recorded] : lately) {
    if (now - recorded.first < std::chrono::minutes(10) || recorded.bytes == 0) continue;
    const double per_day = static_cast<double>(recorded.bytes) / Days(now - recorded.first).count();
    const config::FootageLimits own = limits_of(camera, limits.cameras, limits.overall);
    const double by_size = static_cast<double>(own.max_bytes.value_or(room)) / per_day;
    made.cameras[camera] = {static_cast<std::uint64_t>(per_day),
                            own.max_age ? std::min(by_size, Days(*own.max_age).count()) : by_size};
    all_per_day += per_day;
  }
  if (made.cameras.empty()) return made;
  made.days = static_cast<double>(room) / all_per_day;

  // What a camera's own limits leave of the room goes to the others.
  std::vector<Forecast::Camera*> by_days;
  by_days.reserve(made.cameras.size());
  for (auto& [camera, each] : made.cameras) by_days.push_back(&each);
  std::ranges::sort(by_days, {}, &Forecast::Camera::days);
  auto left = static_cast<double>(room);
  for (Forecast::Camera* each : by_days) {
    const auto per_day = static_cast<double>(each->bytes_per_day);
    each->days = std::min(each->days, left / std::max(all_per_day, 1.0));
    left -= each->days * per_day;
    all_per_day -= per_day;
  }
  return made;
}

}  // namespace watchword::archive
