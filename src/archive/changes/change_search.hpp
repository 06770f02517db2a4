#pragma once

#include <functional>
#include <span>

#include "archive/changes/look.hpp"

/// Finds when a spot changed for good, from as few pictures as it can. No I/O.
namespace watchword::archive {

/// Why a change may not be what it seems.
enum class Doubt { none, brief, light, view };

struct Change {
  UtcTime time;
  UtcTime before;  ///< The last picture that shows the spot as it was.
  UtcTime after;   ///< The first that shows it as it became.
  Box box;         ///< Where the spot lies in that one.
  bool in_gap = false;
  Doubt doubt = Doubt::none;
};

struct ChangeQuestion {
  TimeRange range;
  std::vector<TimeRange> spans;  ///< The footage. That beyond the range tells whether a change near its ends lasted.
  std::vector<UtcTime> hints;    ///< Moments just after something happened, in order.
  UtcTime::duration hold = std::chrono::minutes(1);  ///< What stays for less is a passer-by.
};

struct ChangeAnswer {
  static constexpr std::size_t most_changes = 100;
  static constexpr int most_pictures = 10'000;

  std::vector<Change> changes;
  UtcTime searched_until;  ///< The range's end, unless a limit was reached.
  /// A thing that stayed for so much footage cannot have been missed. Empty if the spot was never seen clearly.
  std::optional<UtcTime::duration> shortest_stay;
  int pictures = 0;
};

/// Gives the looks at these rising times, less those that cannot be read. A keyframe within `slack` of a time will do.
using ReadLooks = std::function<std::vector<Look>(std::span<const UtcTime> times, UtcTime::duration slack)>;

/// Hears the share that is done, and gives false to end the search.
using SearchProgress = std::function<bool(double done)>;

ChangeAnswer find_changes(const ChangeQuestion& question, const ReadLooks& read, const SearchProgress& progress);

}  // namespace watchword::archive
