#pragma once

#include "store/entry.hpp"
#include "store/sql.hpp"

/// Private to this module: events as rows.
namespace watchword::store {

/// What event_in() reads, of the event `e`.
inline constexpr std::string_view event_columns =
    R"(e.id, e.time_ms, e.camera, e.type, e.track, e.label, e.score, e.box_left, e.box_top, e.box_width, e.box_height,
       e.zone, e.line, e.direction, e.text, e.words, e.uid, (SELECT 1 FROM thumbnails WHERE event = e.id), e.epoch,
       e.heading, e.circumstance, e.speaker)";

Entry event_in(const Row& row);

/// Gives its id.
std::int64_t insert_event(Transaction& sql, const Entry& event);

/// Removes the events whose ids `selection` gives, with their thumbnails and terms. Gives their number.
std::size_t delete_events(Transaction& sql, const Statement& selection);

}  // namespace watchword::store
