#pragma once

#include <functional>

#include "archive/storage/limits.hpp"
#include "base/error.hpp"

namespace watchword::archive {

/// What a change of the limits or of the clock would delete, and has not yet.
struct PendingDeletion {
  std::uint64_t bytes = 0;  ///< These two count footage alone.
  std::uint64_t files = 0;
  UtcTime due;
  std::string reason;
};

/// Decides which limits and which clock pruning goes by. A tighter limit or a jump of the clock that would delete much
/// at once is held back until it is confirmed or has stood for `delay`; meanwhile pruning goes on as before. No threads
/// and no I/O; one caller at a time.
class DeletionGuard {
 public:
  /// Of running time, which no clock can cut short. A restart begins it again.
  static constexpr std::chrono::hours delay{24};

  /// The note's time is renewed this often, so a longer stop is known at the next start.
  static constexpr std::chrono::minutes note_interval{5};

  struct Moment {
    UtcTime utc;
    MonoTime mono;
  };

  /// What some limits would delete.
  struct Loss {
    std::uint64_t bytes = 0;
    std::uint64_t files = 0;
    std::string much;  ///< The parts of it that are large, in words. Empty if none is.
  };
  using Survey = std::function<Result<Loss>(const Limits&, UtcTime)>;

  /// With no note, nothing was ever pruned.
  DeletionGuard(const std::optional<PruningNote>& last, Moment now);

  /// Call it before each round of pruning. It surveys only after a change, and now and then while one is held back.
  Result<> review(const Limits& wanted, std::uint64_t usual_reserve, Moment now, const Survey& survey);

  /// Lets what is pending go ahead. False if nothing is.
  bool confirm(Moment now);

  const Limits& limits() const { return in_force_; }
  UtcTime time(MonoTime now) const;
  const std::optional<PendingDeletion>& pending() const { return pending_; }

  /// What the next start is to compare its limits with.
  const Limits& accepted() const { return accepted_; }

 private:
  void accept(const Limits& limits, Moment now);

  Limits accepted_;
  Limits in_force_;
  Moment trusted_;
  UtcTime::duration clock_tolerance_ = 3 * note_interval;

  Limits held_;
  std::optional<PendingDeletion> pending_;
  MonoTime due_;
  MonoTime next_survey_;
};

}  // namespace watchword::archive
