#include "store/database.hpp"
#include "store/sql.hpp"

namespace watchword::store {

Result<std::vector<Activity>> Database::activity(const std::string& camera, TimeRange range,
                                                 UtcTime::duration bucket) const {
  return engine().run(Access::read, [&](Transaction& sql) {
    std::map<std::int64_t, Activity> buckets;
    for (const auto& [type, count] : {std::pair("motion.start", &Activity::motion),
                                      {"object.start", &Activity::objects},
                                      {"speech", &Activity::speech},
                                      {"watchword", &Activity::watchwords}}) {
      for (const Row& row : sql.run(R"(
          SELECT (time_ms - $3) / $5, count(*) FROM events
          WHERE camera = $1 AND type = $2 AND time_ms >= $3 AND time_ms < $4 GROUP BY 1)",
                                    {camera, type, range.from, range.to, bucket.count()})) {
        buckets.try_emplace(row[0].integer(), range.from + bucket * row[0].integer()).first->second.*count =
            row[1].integer();
      }
    }
    std::vector<Activity> found;
    found.reserve(buckets.size());
    for (const auto& [index, each] : buckets) found.push_back(each);
    return found;
  });
}

Result<std::vector<Count>> Database::counts(const std::string& camera, TimeRange range,
                                            UtcTime::duration bucket) const {
  constexpr std::size_t most_rows = 200'000;
  Statement statement{R"(
      SELECT (time_ms - $1) / $3, camera, type, coalesce(line, zone, ''), coalesce(direction, ''), coalesce(label, ''),
             count(*), coalesce(heading, '')
      FROM events WHERE type IN ('line.cross', 'zone.enter') AND time_ms >= $1 AND time_ms < $2)",
                      {range.from, range.to, bucket.count(), most_rows + 1}};
  if (!camera.empty()) statement.sql += " AND camera = " + statement.bind(camera);
  statement.sql += " GROUP BY 1, 2, 3, 4, 5, 6, 8 ORDER BY 1, 2, 3, 4, 5, 6, 8 LIMIT $4";
  return engine()
      .run(Access::survey, [&](Transaction& sql) { return sql.run(statement.sql, statement.parameters); })
      .and_then([&](const Rows& rows) -> Result<std::vector<Count>> {
        if (rows.size() > most_rows) {
          return fail(Fault::invalid,
                      "this makes more than {} rows; ask for a longer interval, a shorter range or one camera",
                      most_rows);
        }
        std::vector<Count> found;
        for (const Row& row : rows) {
          found.push_back({range.from + bucket * row[0].integer(), row[1].text(), row[2].text().substr(0, 4),
                           row[3].text(), row[4].text(), row[5].text(), row[6].integer(), row[7].text()});
        }
        return found;
      });
}

}  // namespace watchword::store
