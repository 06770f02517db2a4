#include "store/health_table.hpp"

#include "store/sql.hpp"

namespace watchword::store {
namespace {

/// A failure that comes back within this time of its end is a relapse.
constexpr std::chrono::hours relapse_memory(6);
/// For the failures of a node that never came back.
constexpr std::chrono::days orphan_memory(30);

}  // namespace

Result<int> HealthTable::note(const std::vector<ToldFailure>& failures, const Tell& tell, UtcTime now) {
  return database_.engine().run(Access::write, [&](Transaction& sql) {
    int told = 0;
    sql.run("DELETE FROM health_alerts WHERE (lasts = 0 AND seen_ms < $1) OR seen_ms < $2",
            {now - relapse_memory, now - orphan_memory});
    for (ToldFailure failure : failures) {
      // Of two nodes that come here at once, one gets the row.
      const Rows begun = sql.run(R"(
          INSERT INTO health_alerts VALUES ($1, $2, $3, 1, 0, $4) ON CONFLICT (problem) DO UPDATE
          SET details = $2, lasts = 1, relapses = health_alerts.relapses + 1 WHERE health_alerts.lasts = 0
          RETURNING problem)",
                                 {failure.key, failure.details, now, failure.is_local ? database_.node() : ""});
      sql.run("UPDATE health_alerts SET seen_ms = $2 WHERE problem = $1", {failure.key, now});
      if (begun.empty()) continue;
      const Alert alert = tell(failure, false);
      add_messages(sql, alert, failure.camera, 0, database_.node());
      ++told;
    }
    return told;
  });
}

Result<int> HealthTable::end_unseen(const std::vector<std::string>& unripe, UtcTime::duration quiet,
                                    UtcTime::duration longest, UtcTime watching_since, const Tell& tell, UtcTime now) {
  auto lasting = database_.unwatched_engine().run(Access::read, [&](Transaction& sql) {
    return sql.run("SELECT problem, details, seen_ms, relapses FROM health_alerts WHERE lasts = 1 AND node IN ('', $1)",
                   {database_.node()});
  });
  if (!lasting) return std::unexpected(lasting.error());
  std::erase_if(*lasting, [&](const Row& row) {
    if (std::ranges::contains(unripe, row[0].text())) return false;
    const auto wait = std::min(quiet * (std::int64_t{1} << std::min<std::int64_t>(row[3].integer(), 16)), longest);
    return now - std::max(row[2].time(), watching_since) < std::max(wait, quiet);
  });
  if (lasting->empty()) return 0;
  return database_.engine().run(Access::write, [&](Transaction& sql) {
    int told = 0;
    for (const Row& row : *lasting) {
      if (std::ranges::contains(unripe, row[0].text())) {
        sql.run("UPDATE health_alerts SET seen_ms = $2 WHERE problem = $1", {row[0], now});
        continue;
      }
      const Rows ended = sql.run(
          "UPDATE health_alerts SET lasts = 0 WHERE problem = $1 AND seen_ms = $2 AND lasts = 1 RETURNING problem",
          {row[0], row[2]});
      if (ended.empty()) continue;
      ToldFailure failure{row[0].text(), row[1].text()};
      const Alert alert = tell(failure, true);
      add_messages(sql, alert, failure.camera, 0, database_.node());
      ++told;
    }
    return told;
  });
}

}  // namespace watchword::store
