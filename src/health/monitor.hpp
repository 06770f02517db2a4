#pragma once

#include <functional>
#include <mutex>
#include <thread>

#include "base/problem.hpp"
#include "base/time.hpp"

namespace watchword::health {

struct Entry {
  Problem problem;
  UtcTime since;
  bool logged = false;
};

/// Failures first, and then the oldest first.
using Entries = std::vector<Entry>;

/// What is wrong now, with the times at which `before` first had each.
Entries carry_over(const Entries& before, const Problems& found, UtcTime now);

/// The server's one account of its health. It asks for the problems on a thread of its own, and logs each one's coming
/// and going. Safe on any thread.
class Monitor {
 public:
  static constexpr Duration interval = std::chrono::milliseconds(500);

  /// `find` is first called before this returns, and must not wait.
  explicit Monitor(std::function<Problems()> find);

  Entries entries() const;

  /// For a server that is stopping, whose parts would all have something to say.
  void stop() { thread_ = {}; }

 private:
  void check();

  const std::function<Problems()> find_;
  mutable std::mutex mutex_;
  Entries entries_;
  MonoTime checked_;
  std::jthread thread_;
};

}  // namespace watchword::health
