#include "store/database.hpp"
#include "store/sql.hpp"

namespace watchword::store {

Result<Star> Database::add_star(Star star) {
  constexpr std::int64_t most_stars = 10'000;
  return engine().run(Access::write, [&](Transaction& sql) {
    // Starring a range again only changes its note, so a request may be repeated.
    const Row values{star.camera, star.range.from, star.range.to, star.note};
    Value id =
        sql.value("UPDATE stars SET note = $4 WHERE camera = $1 AND from_ms = $2 AND to_ms = $3 RETURNING id", values);
    if (id.is_null()) {
      if (sql.value("SELECT count(*) FROM stars").integer() >= most_stars) {
        throw Refused({Fault::conflict, formatted("there may be {} stars at most; remove some", most_stars)});
      }
      id = sql.value("INSERT INTO stars (camera, from_ms, to_ms, note) VALUES ($1, $2, $3, $4) RETURNING id", values);
    }
    star.id = id.integer();
    return star;
  });
}

Result<> Database::remove_star(std::int64_t id) {
  return engine()
      .run(Access::write,
           [&](Transaction& sql) { return sql.value("DELETE FROM stars WHERE id = $1 RETURNING id", {id}); })
      .and_then([&](const Value& removed) -> Result<> {
        if (removed.is_null()) return fail(Fault::not_found, "there is no star {}", id);
        return {};
      });
}

Result<std::vector<Star>> Database::stars(const std::string& camera, TimeRange range) const {
  Statement statement{"SELECT id, camera, from_ms, to_ms, note FROM stars WHERE to_ms > $1 AND from_ms < $2",
                      {range.from, range.to}};
  if (!camera.empty()) statement.sql += " AND camera = " + statement.bind(camera);
  return engine().run(Access::read, [&](Transaction& sql) {
    std::vector<Star> found;
    for (const Row& row : sql.run(statement.sql + " ORDER BY from_ms, id", statement.parameters)) {
      found.push_back({row[0].integer(), row[1].text(), {row[2].time(), row[3].time()}, row[4].text()});
    }
    return found;
  });
}

}  // namespace watchword::store
