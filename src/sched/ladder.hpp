#pragma once

#include "sched/job.hpp"

namespace watchword::sched {

/// Climbs a step at a time under pressure, and comes down slowly after it. It has no clock or threads. One caller at a
/// time.
class Ladder {
 public:
  static constexpr Clock::duration climb_after = std::chrono::seconds(2);

  /// Doubles, up to the longest, whenever pressure comes back soon after a step down.
  static constexpr Clock::duration shortest_calm = std::chrono::seconds(10);
  static constexpr Clock::duration longest_calm = std::chrono::seconds(160);

  /// Between `calm` and `high` it stays where it is.
  enum class Pressure { calm, middling, high };

  explicit Ladder(int top) : top_(top) {}

  /// For the pressure since the last call. Gives the step, from zero.
  int observe(Pressure pressure, Clock::time_point now);

 private:
  int top_;
  int step_ = 0;
  Pressure pressure_ = Pressure::middling;
  std::optional<Clock::time_point> last_;
  Clock::time_point since_;
  std::optional<Clock::time_point> descended_;  ///< If the last step was down.
  Clock::duration calm_needed_ = shortest_calm;
};

}  // namespace watchword::sched
