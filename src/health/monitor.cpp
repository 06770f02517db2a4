#include "health/monitor.hpp"

#include <pthread.h>

#include <algorithm>

#include "base/log.hpp"
#include "base/url.hpp"
#include "base/wait.hpp"

namespace watchword::health {
namespace {

using namespace std::chrono_literals;

/// Every start has a model that loads and cameras that connect, which is no news.
constexpr Duration quiet_warning = 5s;

constexpr Duration longest_check = 10s;

const Entry* find_same(const Entries& entries, const Problem& problem) {
  const auto found = std::ranges::find_if(entries, [&](const Entry& entry) {
    const Problem& other = entry.problem;
    return other.kind == problem.kind && other.camera == problem.camera && other.subject == problem.subject;
  });
  return found == entries.end() ? nullptr : &*found;
}

void log_changes(const Entries& before, Entries& after) {
  for (const auto& [problem, since, logged] : before) {
    if (logged && find_same(after, problem) == nullptr) log::info("health: this has ended: {}", problem.message);
  }
  for (auto& [problem, since, logged] : after) {
    const bool failure = problem.severity == Problem::Severity::failure;
    if (logged || (!failure && utc_now() - since < quiet_warning)) continue;
    logged = true;
    failure ? log::error("health: {} {}", problem.message, problem.advice)
            : log::warning("health: {} {}", problem.message, problem.advice);
  }
}

}  // namespace

Entries carry_over(const Entries& before, const Problems& found, UtcTime now) {
  Entries after;
  for (Problem problem : found) {
    if (find_same(after, problem) != nullptr) continue;
    problem.message = hide_passwords(problem.message);
    const Entry* known = find_same(before, problem);
    const bool logged = known != nullptr && known->logged && known->problem.severity >= problem.severity;
    after.push_back({std::move(problem), known != nullptr ? known->since : now, logged});
  }
  std::ranges::stable_sort(after, {}, [](const Entry& entry) {
    return std::pair(entry.problem.severity != Problem::Severity::failure, entry.since);
  });
  return after;
}

Monitor::Monitor(std::function<Problems()> find) : find_(std::move(find)) {
  check();
  thread_ = std::jthread([this](const std::stop_token& stop) {
    pthread_setname_np(pthread_self(), "health");
    while (sleep_until(mono_now() + interval, stop)) check();
  });
}

Entries Monitor::entries() const {
  const std::scoped_lock lock(mutex_);
  if (mono_now() - checked_ < longest_check) return entries_;
  Entries entries{{{.kind = "health.stalled",
                    .message = "The server has stopped checking its own health.",
                    .advice = "Check that its disks answer and that it gets CPU time, and restart it if this lasts."},
                   to_utc(to_media_time(checked_))}};
  entries.insert(entries.end(), entries_.begin(), entries_.end());
  return entries;
}

// Only this writes the entries, so it may read them without the lock.
void Monitor::check() try {
  Entries found = carry_over(entries_, find_(), utc_now());
  log_changes(entries_, found);
  const std::scoped_lock lock(mutex_);
  entries_ = std::move(found);
  checked_ = mono_now();
} catch (const std::exception& error) {
  log::error("health: {}", error.what());
}

}  // namespace watchword::health
