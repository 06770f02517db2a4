#include "store/deletions.hpp"

#include "store/event_table.hpp"
#include "store/outbox.hpp"
#include "store/visit_table.hpp"

namespace watchword::store {
namespace {

constexpr std::size_t deleted_at_once = 200;

// In these, $1 is the camera, and $2 and $3 are the range.
const std::string reaching_in = "camera = $1 AND to_ms > $2 AND from_ms < $3";
const std::string events_inside = "FROM events WHERE camera = $1 AND time_ms >= $2 AND time_ms < $3";

Row parameters_of(const Deletion& deletion) { return {deletion.camera, deletion.range.from, deletion.range.to}; }

Statement visits_reaching_in(const Deletion& deletion) {
  Statement made{"v.camera = $1 AND v.end_ms >= $2 AND v.start_ms < $3", parameters_of(deletion)};
  made.sql += " AND v.start_ms >= " + made.bind(deletion.range.from - events::Visit::longest);
  return made;
}

/// The events outside it that tell of it: words that began before it, and the ends of tracks, with path and picture.
std::vector<std::int64_t> events_reaching_in(Transaction& sql, const Deletion& deletion) {
  constexpr std::chrono::minutes longest_words(1);
  std::vector<std::int64_t> ids;
  for (const Row& row : sql.run(formatted(R"(SELECT {} FROM events e WHERE e.camera = $1 AND e.time_ms >= $2
                                             AND e.time_ms < $3 AND e.text IS NOT NULL)",
                                          event_columns),
                                {deletion.camera, deletion.range.from - longest_words, deletion.range.from})) {
    if (event_in(row).end() > deletion.range.from) ids.push_back(row[0].integer());
  }
  for (const Row& row : sql.run(R"(SELECT e.id FROM events e CROSS JOIN tracks t WHERE e.camera = $1
                                   AND e.type = 'object.end' AND e.time_ms >= $2 AND t.event = e.id AND t.start_ms < $2)",
                                {deletion.camera, deletion.range.to})) {
    ids.push_back(row[0].integer());
  }
  return ids;
}

/// Alerts that still wait hold the words, and would tell of what is gone.
void withdraw_alerts(Transaction& sql, const Deletion& deletion, const std::string& events_outside) {
  const std::string of_events = formatted("event IN (SELECT id {}) OR event IN (-1{})", events_inside, events_outside);
  const Statement visits = visits_reaching_in(deletion);
  const std::string threads = "thread IN (SELECT 'visit ' || v.id FROM visits v WHERE " + visits.sql + ")";
  give_up_pending(sql, "'given up, as its range was deleted'", formatted("({} OR {})", of_events, threads),
                  visits.parameters);
  // One about a visit names no event, but has a link to the visit.
  sql.run(formatted(R"(DELETE FROM broker_alerts WHERE {} OR (camera = $1 AND event = 0 AND EXISTS (
                         SELECT 1 FROM visits v WHERE {} AND payload LIKE '%review?visit=' || v.id || '"%')))",
                    of_events, visits.sql),
          visits.parameters);
}

/// Each round is a transaction, so new events are not held up.
Result<> until_none_left(Engine& engine, const std::function<std::size_t(Transaction&)>& remove_some) {
  for (;;) {
    const auto removed = engine.run(Access::write, remove_some);
    if (!removed || *removed == 0) return removed.transform([](std::size_t) {});
  }
}

}  // namespace

Result<RangeContents> Deletions::survey(const Deletion& deletion) const {
  return database_.engine().run(Access::survey, [&](Transaction& sql) {
    const auto count = [&](const std::string& rows, const Row& parameters) {
      return sql.value("SELECT count(*) " + rows, parameters).integer();
    };
    const Row range = parameters_of(deletion);
    const Statement visits = visits_reaching_in(deletion);
    return RangeContents{count(events_inside, range) + std::ssize(events_reaching_in(sql, deletion)),
                         count("FROM visits v WHERE " + visits.sql, visits.parameters),
                         count("FROM stars WHERE " + reaching_in, range),
                         count("FROM shares WHERE " + reaching_in, range)};
  });
}

Result<> Deletions::add(const Deletion& deletion, std::set<std::string> nodes) const {
  nodes.erase("");
  nodes.insert(database_.node());
  return database_.engine().run(Access::write, [&](Transaction& sql) {
    if (!sql.value("SELECT 1 FROM stars WHERE " + reaching_in, parameters_of(deletion)).is_null())
      throw Refused(
          {Fault::conflict, "a star keeps some of this range; remove the star first, or choose another range"});
    sql.run("DELETE FROM shares WHERE " + reaching_in, parameters_of(deletion));
    for (const std::string& node : nodes) {
      sql.run(R"(INSERT INTO deletions (camera, from_ms, to_ms, node) VALUES ($1, $2, $3, $4)
                 ON CONFLICT (camera, from_ms, to_ms, node) DO UPDATE SET again_ms = NULL)",
              {deletion.camera, deletion.range.from, deletion.range.to, node});
    }
  });
}

// Rows that name no node are from before the database was shared.
Result<std::vector<Deletion>> Deletions::due(UtcTime now) const {
  return database_.unwatched_engine().run(Access::read, [&](Transaction& sql) {
    std::vector<Deletion> found;
    for (const Row& row : sql.run(R"(SELECT camera, from_ms, to_ms FROM deletions
                                     WHERE node IN ($1, '') AND (again_ms IS NULL OR again_ms <= $2))",
                                  {database_.node(), now})) {
      found.push_back({row[0].text(), {row[1].time(), row[2].time()}});
    }
    return found;
  });
}

Result<> Deletions::remove_records(const Deletion& deletion) const {
  Engine& engine = database_.engine();
  const auto outside = engine.run(Access::survey, [&](Transaction& sql) { return events_reaching_in(sql, deletion); });
  if (!outside) return std::unexpected(outside.error());
  const auto remove_outside = [&](Transaction& sql) {
    // Motion that was under way ends before the range, or it would seem to last until the next.
    sql.run(R"(UPDATE events SET time_ms = $2 - 1 WHERE type = 'motion.end' AND id = (
                 SELECT id FROM events WHERE camera = $1 AND type IN ('motion.start', 'motion.end')
                 AND time_ms >= $2 AND time_ms < $3 ORDER BY time_ms, id LIMIT 1) AND 'motion.start' = (
                 SELECT type FROM events WHERE camera = $1 AND type IN ('motion.start', 'motion.end')
                 AND time_ms < $2 ORDER BY time_ms DESC, id DESC LIMIT 1))",
            parameters_of(deletion));
    std::string ids;
    for (const std::int64_t id : *outside) ids += formatted(",{}", id);
    withdraw_alerts(sql, deletion, ids);
    if (!ids.empty()) delete_events(sql, {ids.substr(1)});
  };
  const auto remove_inside = [&](Transaction& sql) {
    return delete_events(sql,
                         {formatted("SELECT id {} LIMIT {}", events_inside, deleted_at_once), parameters_of(deletion)});
  };
  const auto remove_visits = [&](Transaction& sql) {
    return delete_visits(sql, visits_reaching_in(deletion), deleted_at_once);
  };
  return engine.run(Access::write, remove_outside)
      .and_then([&] { return until_none_left(engine, remove_inside); })
      .and_then([&] { return until_none_left(engine, remove_visits); });
}

Result<> Deletions::finish(const Deletion& deletion, UtcTime begun) const {
  Statement own{"camera = $1 AND from_ms = $2 AND to_ms = $3 AND node IN ($4, '')", parameters_of(deletion)};
  own.bind(database_.node());
  const UtcTime settled = deletion.range.to + latest_arrival;
  const std::string change =
      begun >= settled ? "DELETE FROM deletions" : "UPDATE deletions SET again_ms = " + own.bind(settled);
  return database_.engine().run(Access::write,
                                [&](Transaction& sql) { sql.run(change + " WHERE " + own.sql, own.parameters); });
}

Result<std::set<std::string>> Deletions::pending(const Deletion& deletion) const {
  return database_.engine().run(Access::read, [&](Transaction& sql) {
    std::set<std::string> nodes;
    for (const Row& row :
         sql.run("SELECT node FROM deletions WHERE again_ms IS NULL AND " + reaching_in, parameters_of(deletion))) {
      nodes.insert(row[0].text() == database_.node() ? "" : row[0].text());
    }
    return nodes;
  });
}

}  // namespace watchword::store
