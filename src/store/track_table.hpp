#pragma once

#include <span>

#include "events/event.hpp"
#include "store/sql.hpp"

/// Private to this module: finished tracks as rows. Each belongs to the event that ended it, and goes with it.
namespace watchword::store {

void insert_summary(Transaction& sql, std::int64_t end_event, const events::TrackSummary& summary);

/// Null if it has none.
std::shared_ptr<const events::TrackSummary> stored_summary(Transaction& sql, std::int64_t end_event);

/// Gives each end its summary. One that has none stored gets what its events tell.
void read_summaries(Transaction& sql, std::span<events::Event> ends);

}  // namespace watchword::store
