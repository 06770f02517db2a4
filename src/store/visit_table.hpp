#pragma once

#include <set>

#include "events/visit.hpp"
#include "store/sql.hpp"

/// Private to this module: visits as rows. What they are searched by is in `visit_terms`, which is ordered by term and
/// then time, so the newest visits with a label or in a zone are read without sorting the rest.
namespace watchword::store {

/// What visit_in() reads, of the visit `v`.
inline constexpr std::string_view visit_columns =
    "v.id, v.camera, v.start_ms, v.end_ms, v.closes_ms, v.raised_ms, v.revision, v.details";

events::Visit visit_in(const Row& row);

/// Each way to combine these has a term, so a search reads only what it finds. An empty one is left open.
std::string visit_term(std::optional<events::Severity> severity, std::string_view label, std::string_view zone);

/// The term of a track is this and its number.
inline constexpr std::string_view track_term_prefix = "#";

/// Keeps the ids that they have. Either all have one, or there is one visit, which then gets its id.
void insert_visits(Transaction& sql, std::span<events::Visit> visits);
void update_visit(Transaction& sql, const events::Visit& before, const events::Visit& after);

/// Removes the visits `v` for which `condition` holds, at most `limit`, with all that belongs to them.
std::size_t delete_visits(Transaction& sql, const Statement& condition, std::size_t limit);

/// Fills in what was said.
void read_words(Transaction& sql, std::span<events::Visit> visits);

/// The id of the first visit in which a track took part, or zero. `during` is from its first sighting to its last.
std::int64_t visit_of_track(Transaction& sql, const std::string& camera, std::int64_t track, TimeRange during);

/// For the migration: groups all events.
void group_past_events(Transaction& sql);

}  // namespace watchword::store
