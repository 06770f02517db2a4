#pragma once

#include "events/event.hpp"
#include "store/sql.hpp"

/// Private to this module: finished tracks as rows. Each belongs to the event that ended it, and goes with it.
namespace watchword::store {

void insert_summary(Transaction& sql, std::int64_t end_event, const events::TrackSummary& summary);

/// Null if it has none.
std::shared_ptr<const events::TrackSummary> stored_summary(Transaction& sql, std::int64_t end_event);

}  // namespace watchword::store
