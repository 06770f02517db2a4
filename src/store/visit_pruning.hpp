#pragma once

#include "store/event_pruning.hpp"

/// Private to this module. Visits go with their events, and their pictures count among the thumbnails.
namespace watchword::store {

/// Removes some. There may be more, unless it gives nothing.
Result<std::vector<Pruned>> prune_visits(Database& database, const config::EventLimits& limits, UtcTime now);

/// What is left of the thumbnails' limit beside the visits' pictures, which take half of it at most.
std::uint64_t room_for_thumbnails(Transaction& sql, std::uint64_t limit);

}  // namespace watchword::store
