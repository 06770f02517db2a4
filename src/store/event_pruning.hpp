#pragma once

#include "store/database.hpp"

/// Removes events, visits and pictures that are past their limits and not starred. Every call may block.
namespace watchword::store {

/// What one limit takes.
struct Pruned {
  std::string what;   ///< Such as "events", "transcripts" or "thumbnails".
  std::string limit;  ///< The setting's name.
  std::int64_t count = 0;
  std::int64_t among = 0;  ///< All of that kind. Only a survey counts them.
};

/// Removes some. There may be more, unless it gives nothing.
Result<std::vector<Pruned>> prune_events(Database& database, const config::EventLimits& limits, UtcTime now);

/// Counts all that would go, and removes nothing.
Result<std::vector<Pruned>> survey_events(const Database& database, const config::EventLimits& limits, UtcTime now);

}  // namespace watchword::store
