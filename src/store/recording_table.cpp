#include "store/database.hpp"
#include "store/sql.hpp"

namespace watchword::store {
namespace {

/// Gives the bytes that its row stated, if it had one.
std::int64_t delete_recording(Transaction& sql, const Recording& recording) {
  return sql
      .value("DELETE FROM recordings WHERE camera = $1 AND start_ms = $2 RETURNING bytes",
             {recording.camera, recording.start})
      .integer();
}

void change_totals(Transaction& sql, const std::map<std::string, std::int64_t>& changes) {
  for (const auto& [camera, bytes] : changes) {
    sql.run(R"(INSERT INTO recording_totals (camera, bytes) VALUES ($1, $2)
               ON CONFLICT (camera) DO UPDATE SET bytes = recording_totals.bytes + $2)",
            {camera, bytes});
  }
}

Statement recording_selection(const RecordingQuery& query) {
  Statement made{
      "SELECT camera, start_ms, end_ms, bytes FROM recordings r WHERE start_ms >= $1 AND end_ms > $2 AND start_ms < $3",
      {std::max(query.range.from - Recording::longest, query.after ? query.after->start : all_time.from),
       query.range.from, query.range.to, query.limit}};
  if (!query.camera.empty()) made.sql += " AND camera = " + made.bind(query.camera);
  if (query.after) {
    const std::string start = made.bind(query.after->start);
    made.sql +=
        formatted(" AND (start_ms > {0} OR (start_ms = {0} AND camera > {1}))", start, made.bind(query.after->camera));
  }
  if (query.unstarred) {
    made.sql +=
        " AND NOT EXISTS (SELECT 1 FROM stars s WHERE s.camera = r.camera AND s.to_ms > r.start_ms AND s.from_ms < "
        "r.end_ms)";
  }
  if (query.uneventful_within) {
    made.sql += formatted(R"( AND (
        SELECT 1 FROM events e WHERE e.camera = r.camera AND e.time_ms >= r.start_ms - {0} AND e.time_ms < r.end_ms + {0}
        AND e.type NOT IN ('motion.start', 'motion.end', 'camera.online', 'camera.offline') LIMIT 1) IS NULL)",
                          made.bind(query.uneventful_within->count()));
  }
  made.sql += " ORDER BY start_ms, camera LIMIT $4";
  return made;
}

}  // namespace

Result<> Database::add_recordings(std::span<const Recording> recordings) {
  return engine().run(Access::write, [&](Transaction& sql) {
    std::map<std::string, std::int64_t> changes;
    for (const Recording& each : recordings) {
      changes[each.camera] += static_cast<std::int64_t>(each.bytes) - delete_recording(sql, each);
      sql.run("INSERT INTO recordings (camera, start_ms, end_ms, bytes) VALUES ($1, $2, $3, $4)",
              {each.camera, each.start, each.end, each.bytes});
    }
    change_totals(sql, changes);
  });
}

Result<> Database::remove_recordings(std::span<const Recording> recordings) {
  return engine().run(Access::write, [&](Transaction& sql) {
    std::map<std::string, std::int64_t> changes;
    for (const Recording& each : recordings) changes[each.camera] -= delete_recording(sql, each);
    change_totals(sql, changes);
  });
}

Result<std::vector<Recording>> Database::find_recordings(const RecordingQuery& query) const {
  const Statement statement = recording_selection(query);
  return engine().run(Access::read, [&](Transaction& sql) {
    sql.walk_indexes();
    std::vector<Recording> found;
    for (const Row& row : sql.run(statement.sql, statement.parameters)) {
      found.push_back({row[0].text(), row[1].time(), row[2].time(), static_cast<std::uint64_t>(row[3].integer())});
    }
    return found;
  });
}

Result<std::map<std::string, std::uint64_t>> Database::recorded_bytes() const {
  return engine().run(Access::read, [](Transaction& sql) {
    std::map<std::string, std::uint64_t> totals;
    for (const Row& row : sql.run("SELECT camera, bytes FROM recording_totals WHERE bytes > 0"))
      totals[row[0].text()] = row[1].integer();
    return totals;
  });
}

}  // namespace watchword::store
