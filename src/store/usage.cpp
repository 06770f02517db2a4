#include "store/usage.hpp"

#include "store/spool.hpp"
#include "store/sqlite.hpp"

namespace watchword::store {

Result<std::map<std::string, std::uint64_t>> starred_bytes(const Database& database) {
  return database.unwatched_engine().run(Access::survey, [&](Transaction& sql) {
    std::map<std::string, std::uint64_t> totals;
    for (const Row& row : sql.run(R"(
        SELECT camera, sum(bytes) FROM (
          SELECT DISTINCT r.camera, r.start_ms, r.bytes
          FROM (SELECT camera, from_ms, to_ms FROM stars UNION ALL SELECT camera, from_ms, to_ms FROM shares) AS s
            CROSS JOIN recordings r
          WHERE r.camera = s.camera AND r.start_ms >= s.from_ms - $2 AND r.start_ms < s.to_ms
            AND r.end_ms > s.from_ms AND r.node = $1) AS starred
        GROUP BY camera)",
                                  {database.node(), UtcTime::duration(Recording::longest).count()})) {
      totals[row[0].text()] = row[1].integer();
    }
    return totals;
  });
}

Result<std::map<std::string, Recorded>> recorded_since(const Database& database, UtcTime time) {
  return database.unwatched_engine().run(Access::survey, [&](Transaction& sql) {
    std::map<std::string, Recorded> found;
    for (const Row& row : sql.run("SELECT camera, sum(bytes), min(start_ms) FROM recordings WHERE start_ms > $1 AND "
                                  "node = $2 GROUP BY camera",
                                  {time, database.node()})) {
      found[row[0].text()] = {static_cast<std::uint64_t>(row[1].integer()), row[2].time()};
    }
    return found;
  });
}

Result<std::vector<TimeRange>> kept_ranges(const Database& database, const std::string& camera) {
  return database.engine().run(Access::read, [&](Transaction& sql) {
    std::vector<TimeRange> ranges;
    for (const Row& row : sql.run(R"(SELECT from_ms, to_ms FROM stars WHERE camera = $1
                                     UNION ALL SELECT from_ms, to_ms FROM shares WHERE camera = $1)",
                                  {camera})) {
      ranges.push_back({row[0].time(), row[1].time()});
    }
    return ranges;
  });
}

std::uint64_t sqlite_bytes(const std::filesystem::path& folder) {
  std::uint64_t bytes = 0;
  for (const std::string_view name : {sqlite_name, Spool::file_name}) {
    bytes += size_on_disk(folder / name) + size_on_disk((folder / name).string() + "-wal");
  }
  return bytes;
}

}  // namespace watchword::store
