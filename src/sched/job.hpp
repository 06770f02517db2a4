#pragma once

#include <array>
#include <chrono>
#include <cstddef>
#include <exception>
#include <expected>
#include <optional>
#include <stdexcept>
#include <stop_token>
#include <string_view>

namespace watchword::sched {

using Clock = std::chrono::steady_clock;
using Seconds = std::chrono::duration<double>;

inline constexpr Clock::time_point never = Clock::time_point::max();

enum class Priority { low, normal, high, critical };

inline constexpr std::array<std::string_view, 4> priority_names{"low", "normal", "high", "critical"};

struct JobOptions {
  Priority priority = Priority::normal;

  /// It is refused if it would not finish by then, dropped if it still waits then, and asked to stop if it runs.
  Clock::time_point deadline = never;

  /// Drops it if it waits, and is passed on to it if it runs.
  std::stop_token stop;

  /// The memory that it holds while it waits.
  std::size_t bytes = 0;

  /// Its size in a measure of the caller's, such as seconds of sound. The pool learns what a unit costs.
  double units = 1;

  /// Of the jobs that must follow it before the same deadline.
  double later_units = 0;

  /// For a job that is unlike the rest: this stands in for the prediction, and nothing is learnt from the job.
  std::optional<Seconds> cost;

  /// The next step of work that was admitted earlier. Only a shutdown refuses it, and nothing evicts it, so whoever
  /// submits such jobs must bound them.
  bool continuation = false;

  /// It is ordered as if it had already waited this long.
  Clock::duration head_start{};

  /// Within a priority, owners take turns by their units, and one's backlog is not held against another. Zero is none.
  std::size_t owner = 0;
};

/// Which waiting jobs a newcomer may push out.
enum class Eviction { none, lower, same_or_lower };

/// Why a job gave no value. It was refused for any of the first five, and accepted otherwise.
enum class Cause {
  too_many_jobs,
  too_many_bytes,
  too_much_work,
  too_late,
  shut_down,
  expired,
  evicted,
  fell_behind,
  cancelled,
  exception
};

struct Failure {
  Cause cause;
  Seconds retry_after{};         ///< Of a refusal: the predicted wait.
  std::exception_ptr exception;  ///< What the job threw.

  bool is_refusal() const { return cause <= Cause::shut_down; }
};

template <class T>
using Answer = std::expected<T, Failure>;

/// What a future throws for a job that never ran.
class JobError : public std::runtime_error {
 public:
  explicit JobError(Failure why);

  Failure failure;
};

}  // namespace watchword::sched
