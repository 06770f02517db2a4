#pragma once

#include <mutex>
#include <string>
#include <unordered_map>

#include "base/time.hpp"

namespace watchword::access {

/// A rate limit for each of many keys. Safe on any thread.
class Throttle {
 public:
  /// Past this, the keys that are nearest to a full allowance are forgotten.
  static constexpr std::size_t most_keys = 20'000;

  /// `burst` uses at once, and then one each `interval`.
  struct Rate {
    int burst;
    Duration interval;
  };

  /// Zero if the use is allowed, and then it counts. Otherwise, how long until it would be.
  Duration take(const std::string& key, Rate rate, MonoTime now);

  void give_back(const std::string& key, Rate rate);

 private:
  void make_room();

  std::mutex mutex_;
  std::unordered_map<std::string, MonoTime> full_at_;
};

}  // namespace watchword::access
