#include "store/open_spans.hpp"

#include "store/event_table.hpp"

namespace watchword::store {
namespace {

/// Motion is track 0, and a track itself has no zone.
const std::string span_columns =
    "camera, track, zone, node, seen_ms, label, score, box_left, box_top, box_width, box_height, pictured, ended";
const std::string one_span = " WHERE camera = $1 AND track = $2 AND zone = $3 AND node = $4";

/// A track leaves its zones before it ends, and motion ends last.
const std::string ending_order = " ORDER BY camera, track DESC, zone DESC";

/// More than any run raises.
constexpr std::int64_t uids_of_a_run = std::int64_t{1} << 40;

/// After a planned move, the last holder needs this long to store its own ends.
constexpr std::chrono::seconds handover_patience(3);

/// After an outage of the database, every node looks dead until its next heartbeat.
constexpr std::chrono::seconds silence_of_the_dead(30);
constexpr std::chrono::seconds time_to_rejoin(10);

bool is_edge(const Entry& event, events::Edge edge) {
  return !event.is_sighting && info(event.type).edge == edge &&
         (event.track || event.subject() == events::Subject::motion);
}

bool begins_span(const Entry& event) { return is_edge(event, events::Edge::begins); }
bool ends_span(const Entry& event) { return is_edge(event, events::Edge::ends); }

Row span_key(const Entry& event, const std::string& node) {
  return {event.camera, event.track ? event.track->id : 0, event.zone, node};
}

}  // namespace

OpenSpans::Closing OpenSpans::close(const Entry& event, bool counts) {
  if (!ends_span(event)) return Closing::nothing;
  const Rows closed = sql_.run("DELETE FROM open_spans" + one_span + " RETURNING ended", span_key(event, node_));
  if (closed.empty()) return Closing::nothing;
  if (closed[0][0].is_null()) return Closing::open_span;
  if (counts) {
    sql_.run("UPDATE events SET time_ms = $2, uid = $3 WHERE id = $1",
             {closed[0][0], event.time, event.uid == 0 ? Value() : event.uid});
  }
  return Closing::ended_already;
}

void OpenSpans::end_repeated(const Entry& event, const Insert& insert) {
  if (!begins_span(event)) return;
  for (const Row& span :
       sql_.run("DELETE FROM open_spans" + one_span + " RETURNING " + span_columns, span_key(event, node_))) {
    end(span, insert);
  }
}

std::optional<std::vector<std::string>> OpenSpans::follow(const Entry& event) {
  if (!event.track && !event.is_sighting && !begins_span(event)) return std::nullopt;
  const events::TrackView track = event.track.value_or(events::TrackView());
  Row values{event.camera,
             track.id,
             node_,
             event.time,
             track.label,
             track.score,
             track.box.left,
             track.box.top,
             track.box.width,
             track.box.height,
             event.thumbnail.empty() ? Value() : event.id};
  const Rows followed = sql_.run(R"(
      UPDATE open_spans SET seen_ms = $4, label = $5, score = $6, box_left = $7, box_top = $8, box_width = $9,
                            box_height = $10, pictured = coalesce($11, pictured)
      WHERE camera = $1 AND track = $2 AND node = $3 AND seen_ms <= $4 RETURNING ended, zone)",
                                 values);
  std::optional<std::vector<std::string>> zones;
  for (const Row& row : followed) {
    if (!row[0].is_null()) continue;
    if (!zones) zones.emplace();
    if (!row[1].text().empty()) zones->push_back(row[1].text());
  }
  if (event.is_sighting) return zones;
  for (const Row& row : followed) {
    if (row[0].is_null()) continue;
    sql_.run("UPDATE events SET time_ms = $2 WHERE id = $1 AND time_ms < $2", {row[0], event.time});
  }
  if (ends_span(event)) return zones;
  values.insert(values.end(), {event.uid, ""});
  const auto open = [&] {
    sql_.run(R"(INSERT INTO open_spans (camera, track, node, seen_ms, label, score, box_left, box_top, box_width,
                                        box_height, pictured, uid, zone)
                VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13) ON CONFLICT DO NOTHING)",
             values);
  };
  // Any of a track's events opens it, since its start may have come while another node had the camera.
  open();
  if (event.type != events::Type::zone_enter) return zones;
  values.back() = event.zone;
  open();
  return zones;
}

bool OpenSpans::end_earlier_runs(std::int64_t first_uid, const Insert& insert) {
  // The rows that were copied from SQLite name no node.
  const Rows spans =
      sql_.run("SELECT " + span_columns + " FROM open_spans WHERE node IN ($1, '') AND uid NOT BETWEEN $2 AND $3" +
                   ending_order + (insert ? sql_.skip_locked() : ""),
               {node_, first_uid, first_uid + uids_of_a_run});
  if (!insert) return !spans.empty();
  for (const Row& span : spans) {
    end(span, insert);
    sql_.run("DELETE FROM open_spans" + one_span, {span[0], span[1], span[2], span[3]});
  }
  return !spans.empty();
}

bool OpenSpans::end_other_nodes(const Insert& insert) {
  const UtcTime now = sql_.now();
  const Rows spans = sql_.run("SELECT " + span_columns + R"(
      FROM open_spans s WHERE ended IS NULL AND node <> $1 AND (
        EXISTS (SELECT 1 FROM leases WHERE camera = s.camera AND state = 'held' AND node = $1 AND since_ms < $2) OR
        (NOT EXISTS (SELECT 1 FROM nodes WHERE id = s.node AND seen_ms > $3) AND
         EXISTS (SELECT 1 FROM nodes WHERE id = $1 AND steady_ms < $4 AND seen_ms > $4))))" +
                                  ending_order + (insert ? sql_.skip_locked() : ""),
                              {node_, now - handover_patience, now - silence_of_the_dead, now - time_to_rejoin});
  if (!insert) return !spans.empty();
  for (const Row& span : spans) {
    sql_.run("UPDATE open_spans SET ended = $5" + one_span, {span[0], span[1], span[2], span[3], end(span, insert)});
  }
  return !spans.empty();
}

std::int64_t OpenSpans::end(const Row& span, const Insert& insert) {
  if (!span[12].is_null()) return 0;
  const auto real = [&](std::size_t column) { return static_cast<float>(span[column].real()); };
  Entry event(
      {.camera = span[0].text(), .type = events::Type::motion_end, .time = span[4].time(), .zone = span[2].text()});
  if (span[1].integer() != 0) {
    event.type = event.zone.empty() ? events::Type::object_end : events::Type::zone_exit;
    event.track = {span[1].integer(), span[5].text(), real(6), {real(7), real(8), real(9), real(10)}};
    event.cut_short = true;
    event.thumbnail = sql_.value("SELECT jpeg FROM thumbnails WHERE event = $1", {span[11]}).bytes();
  }
  insert(event);
  return event.id;
}

}  // namespace watchword::store
