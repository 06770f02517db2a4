#include "store/database.hpp"
#include "store/event_table.hpp"

namespace watchword::store {
namespace {

/// Few enough that a write never holds up new events for long.
constexpr std::size_t pruned_at_once = 500;

Value expiry(std::optional<Duration> age, UtcTime now) {
  return age ? now - std::chrono::ceil<UtcTime::duration>(*age) : Value();
}

/// The ids of the first events, by `order`, that are not starred and meet `condition`, in which $1 is the bound.
std::string prunable(Transaction& sql, std::string_view tables, std::string_view condition, std::string_view order,
                     const Value& bound) {
  if (bound.is_null()) return {};
  std::string ids;
  for (const Row& row : sql.run(formatted(R"(
      SELECT e.id FROM {} WHERE {} AND NOT EXISTS (
        SELECT 1 FROM stars s WHERE s.camera = e.camera AND s.to_ms > e.time_ms AND s.from_ms <= e.time_ms)
      ORDER BY {} LIMIT $2)",
                                          tables, condition, order),
                                {bound, pruned_at_once})) {
    ids += formatted("{},", row[0].integer());
  }
  return ids;
}

}  // namespace

Result<bool> Database::prune_events(const EventLimits& limits, UtcTime now) {
  // The search is a read, so that however long it takes, it holds up no writer.
  const auto find = [&](Transaction& sql) {
    const Value newest_too_large = sql.value(R"(
        SELECT event FROM (SELECT event, sum(length(jpeg)) OVER (ORDER BY event DESC) AS total FROM thumbnails) AS sizes
        WHERE total > $1 ORDER BY event DESC LIMIT 1)",
                                             {limits.thumbnail_bytes.value_or(2'000'000'000)});
    const std::int64_t newest_too_many = sql.value("SELECT max(id) FROM events").integer() - limits.event_count;
    sql.walk_indexes();
    const std::string_view pictured = "thumbnails t CROSS JOIN events e";
    return std::pair(
        prunable(sql, "events e", "e.time_ms < $1", "e.time_ms", expiry(limits.event_age, now)) +
            prunable(sql, "events e", "e.id <= $1", "e.id", newest_too_many) +
            prunable(sql, "events e", "e.text IS NOT NULL AND e.time_ms < $1", "e.time_ms",
                     expiry(limits.transcript_age, now)),
        prunable(sql, pictured, "e.id = t.event AND t.event <= $1", "t.event", newest_too_large) +
            prunable(sql, pictured, "e.id = t.event AND e.time_ms < $1", "t.event", expiry(limits.thumbnail_age, now)));
  };
  return engine()
      .run(Access::survey, find)
      .and_then([&](const std::pair<std::string, std::string>& found) -> Result<bool> {
        const auto& [events, thumbnails] = found;
        if (events.empty() && thumbnails.empty()) return false;
        // No event has the id 0, which ends each list.
        return engine().run(Access::write, [&](Transaction& sql) {
          delete_events(sql, {events + "0"});
          sql.run(formatted("DELETE FROM thumbnails WHERE event IN ({}0)", thumbnails));
          return true;
        });
      });
}

}  // namespace watchword::store
