#include "store/database.hpp"
#include "store/sql.hpp"

namespace watchword::store {
namespace {

/// In bytes, by node and camera.
using TotalChanges = std::map<std::pair<std::string, std::string>, std::int64_t>;

/// With no `node`, it is deleted whoever has it.
void delete_recording(Transaction& sql, const Recording& recording, const Value& node, TotalChanges& changes) {
  for (const Row& row : sql.run("DELETE FROM recordings WHERE camera = $1 AND start_ms = $2 AND node = coalesce($3, "
                                "node) RETURNING node, bytes",
                                {recording.camera, recording.start, node})) {
    changes[{row[0].text(), recording.camera}] -= row[1].integer();
  }
}

void change_totals(Transaction& sql, const TotalChanges& changes) {
  for (const auto& [key, bytes] : changes) {
    sql.run(R"(INSERT INTO recording_totals (node, camera, bytes) VALUES ($1, $2, $3)
               ON CONFLICT (node, camera) DO UPDATE SET bytes = recording_totals.bytes + $3)",
            {key.first, key.second, bytes});
  }
}

Statement recording_selection(const RecordingQuery& query, const std::string& node) {
  Statement made{R"(SELECT camera, start_ms, end_ms, bytes, node FROM recordings r
                    WHERE start_ms >= $1 AND end_ms > $2 AND start_ms < $3)",
                 {std::max(query.range.from - Recording::longest, query.after ? query.after->start : all_time.from),
                  query.range.from, query.range.to, query.limit}};
  if (!query.everywhere) made.sql += " AND node = " + made.bind(node);
  if (!query.camera.empty()) made.sql += " AND camera = " + made.bind(query.camera);
  if (query.after) {
    const std::string start = made.bind(query.after->start);
    made.sql +=
        formatted(" AND (start_ms > {0} OR (start_ms = {0} AND camera > {1}))", start, made.bind(query.after->camera));
  }
  if (query.unstarred) {
    for (const std::string_view table : {"stars", "shares"}) {
      made.sql += formatted(R"( AND NOT EXISTS (
          SELECT 1 FROM {} s WHERE s.camera = r.camera AND s.to_ms > r.start_ms AND s.from_ms < r.end_ms))",
                            table);
    }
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
    TotalChanges changes;
    for (const Recording& each : recordings) {
      delete_recording(sql, each, {}, changes);
      changes[{node(), each.camera}] += static_cast<std::int64_t>(each.bytes);
      sql.run("INSERT INTO recordings (camera, start_ms, end_ms, bytes, node) VALUES ($1, $2, $3, $4, $5)",
              {each.camera, each.start, each.end, each.bytes, node()});
    }
    change_totals(sql, changes);
  });
}

Result<> Database::remove_recordings(std::span<const Recording> recordings) {
  return engine().run(Access::write, [&](Transaction& sql) {
    TotalChanges changes;
    for (const Recording& each : recordings) delete_recording(sql, each, node(), changes);
    change_totals(sql, changes);
  });
}

Result<> Database::adopt_recordings() {
  if (node().empty()) return {};
  return engine().run(Access::survey, [&](Transaction& sql) {
    TotalChanges changes;
    for (const Row& row : sql.run("DELETE FROM recording_totals WHERE node = '' RETURNING camera, bytes")) {
      changes[{node(), row[0].text()}] = row[1].integer();
    }
    change_totals(sql, changes);
    sql.run("UPDATE recordings SET node = $1 WHERE node = ''", {node()});
  });
}

Result<std::vector<Recording>> Database::find_recordings(const RecordingQuery& query) const {
  const Statement statement = recording_selection(query, node());
  return engine().run(Access::read, [&](Transaction& sql) {
    sql.walk_indexes();
    std::vector<Recording> found;
    for (const Row& row : sql.run(statement.sql, statement.parameters)) {
      found.push_back({row[0].text(), row[1].time(), row[2].time(), static_cast<std::uint64_t>(row[3].integer()),
                       row[4].text() == node() ? "" : row[4].text()});
    }
    return found;
  });
}

Result<std::map<std::string, std::uint64_t>> Database::recorded_bytes() const {
  return engine().run(Access::read, [&](Transaction& sql) {
    std::map<std::string, std::uint64_t> totals;
    for (const Row& row : sql.run("SELECT camera, bytes FROM recording_totals WHERE node = $1 AND bytes > 0", {node()}))
      totals[row[0].text()] = row[1].integer();
    return totals;
  });
}

}  // namespace watchword::store
