#include "store/track_table.hpp"

#include "base/json_object.hpp"
#include "base/number.hpp"
#include "store/database.hpp"
#include "store/event_table.hpp"

namespace watchword::store {
namespace {

/// For a track that a crash cut short, or that an earlier version stored.
std::shared_ptr<const events::TrackSummary> summary_from_events(Transaction& sql, const events::Event& end) {
  constexpr std::chrono::days longest_search(1);
  const std::int64_t track = end.track.value_or(events::TrackView()).id;
  const Value start = sql.value(R"(
      SELECT time_ms FROM events WHERE camera = $1 AND type = 'object.start' AND track = $2 AND time_ms BETWEEN $3 AND $4
      ORDER BY time_ms DESC LIMIT 1)",
                                {end.camera, track, end.time - longest_search, end.time});
  events::TrackSummary summary{start.is_null() ? end.time : start.time()};
  for (const Row& row : sql.run(formatted(R"(
      SELECT {} FROM events e WHERE camera = $1 AND track = $2 AND time_ms BETWEEN $3 AND $4 ORDER BY time_ms, id
      LIMIT 1000)",
                                          event_columns),
                                {end.camera, track, summary.start, end.time})) {
    const Entry event = event_in(row);
    summary.add_point({event.time, event.track->box});
    event.add_place_to(summary);
  }
  return std::make_shared<events::TrackSummary>(std::move(summary));
}

std::shared_ptr<const events::TrackSummary> summary_in(const Row& row) {
  events::TrackSummary summary{row[0].time(), {}, Json::parse(row[2].text()), Json::parse(row[3].text())};
  for (const Json& point : Json::parse(row[1].text())) {
    summary.path.push_back({summary.start + UtcTime::duration(point.at(0).get<std::int64_t>()),
                            {point.at(1), point.at(2), point.at(3), point.at(4)}});
  }
  return std::make_shared<events::TrackSummary>(std::move(summary));
}

}  // namespace

void insert_summary(Transaction& sql, std::int64_t end_event, const events::TrackSummary& summary) {
  Json path = Json::array();
  for (const auto& [time, box] : summary.path) {
    path.push_back({(time - summary.start).count(), rounded(box.left, 4), rounded(box.top, 4), rounded(box.width, 4),
                    rounded(box.height, 4)});
  }
  sql.run("INSERT INTO tracks (event, start_ms, path, zones, lines) VALUES ($1, $2, $3, $4, $5)",
          {end_event, summary.start, json_text(path), json_text(summary.zones), json_text(summary.lines)});
}

std::shared_ptr<const events::TrackSummary> stored_summary(Transaction& sql, std::int64_t end_event) {
  const Rows rows = sql.run("SELECT start_ms, path, zones, lines FROM tracks WHERE event = $1", {end_event});
  if (rows.empty()) return nullptr;
  return summary_in(rows.front());
}

void read_summaries(Transaction& sql, std::span<events::Event> ends) {
  if (ends.empty()) return;
  std::map<std::int64_t, events::Event*> by_id;
  std::string ids;
  for (events::Event& end : ends) {
    by_id[end.id] = &end;
    ids += formatted(",{}", end.id);
  }
  for (const Row& row :
       sql.run(formatted("SELECT start_ms, path, zones, lines, event FROM tracks WHERE event IN ({})", ids.substr(1))))
    by_id.at(row[4].integer())->summary = summary_in(row);
  for (events::Event& end : ends) {
    if (!end.summary) end.summary = summary_from_events(sql, end);
  }
}

Result<EventPage> Database::find_tracks(EventQuery query) const {
  query.type = name_of(events::Type::object_end);
  return find_events(query).and_then([&](EventPage page) {
    return engine().run(Access::read, [&](Transaction& sql) {
      read_summaries(sql, page.events);
      return page;
    });
  });
}

}  // namespace watchword::store
