#include "store/event_pruning.hpp"

#include "store/event_table.hpp"
#include "store/visit_pruning.hpp"

namespace watchword::store {
namespace {

/// Few enough that a write never holds up new events for long.
constexpr std::size_t pruned_at_once = 500;

struct PrunedKind {
  std::string_view name;
  std::string_view rows;  ///< Tables and a condition, in which `e` is the event.
};

constexpr PrunedKind all_events{"events", "events e WHERE 1 = 1"};
constexpr PrunedKind all_transcripts{"transcripts", "events e WHERE e.text IS NOT NULL"};
constexpr PrunedKind all_thumbnails{"thumbnails", "thumbnails t CROSS JOIN events e WHERE e.id = t.event"};

struct PruningRule {
  PrunedKind kind;
  std::string_view key;
  std::string_view condition;  ///< $1 is the bound.
  std::string_view order;
  Value bound;

  std::string rows() const {
    return formatted(R"({} AND {} AND NOT EXISTS (
        SELECT 1 FROM stars s WHERE s.camera = e.camera AND s.to_ms > e.time_ms AND s.from_ms <= e.time_ms))",
                     kind.rows, condition);
  }

  Pruned taking(std::int64_t count) const {
    return {std::string(kind.name), formatted("storage.{}.{}", kind.name, key), count};
  }
};

Value expiry(std::optional<Duration> age, UtcTime now) {
  return age ? now - std::chrono::ceil<UtcTime::duration>(*age) : Value();
}

Value newest_thumbnail_past(Transaction& sql, std::optional<std::uint64_t> bytes) {
  if (!bytes) return {};
  return sql.value(R"(
      SELECT event FROM (SELECT event, sum(length(jpeg)) OVER (ORDER BY event DESC) AS total FROM thumbnails) AS sizes
      WHERE total > $1 ORDER BY event DESC LIMIT 1)",
                   {room_for_thumbnails(sql, *bytes)});
}

std::vector<PruningRule> pruning_rules(Transaction& sql, const config::EventLimits& limits, UtcTime now) {
  const std::int64_t newest_too_many = sql.value("SELECT max(id) FROM events").integer() - limits.event_count;
  std::vector<PruningRule> rules{
      {all_events, "max_age", "e.time_ms < $1", "e.time_ms", expiry(limits.event_age, now)},
      {all_events, "max_count", "e.id <= $1", "e.id", newest_too_many},
      {all_transcripts, "max_age", "e.time_ms < $1", "e.time_ms", expiry(limits.transcript_age, now)},
      {all_thumbnails, "max_size", "t.event <= $1", "t.event", newest_thumbnail_past(sql, limits.thumbnail_bytes)},
      {all_thumbnails, "max_age", "e.time_ms < $1", "t.event", expiry(limits.thumbnail_age, now)}};
  std::erase_if(rules, [](const PruningRule& rule) { return rule.bound.is_null(); });
  return rules;
}

}  // namespace

Result<std::vector<Pruned>> prune_events(Database& database, const config::EventLimits& limits, UtcTime now) {
  using Chosen = std::vector<std::pair<PruningRule, std::string>>;
  // The search is a read, so that however long it takes, it holds up no writer.
  const auto chosen = database.engine().run(Access::survey, [&](Transaction& sql) {
    Chosen found;
    const auto rules = pruning_rules(sql, limits, now);
    sql.walk_indexes();
    for (const PruningRule& rule : rules) {
      std::string ids;
      for (const Row& row : sql.run(formatted("SELECT e.id FROM {} ORDER BY {} LIMIT $2", rule.rows(), rule.order),
                                    {rule.bound, pruned_at_once})) {
        ids += formatted(",{}", row[0].integer());
      }
      if (!ids.empty()) found.emplace_back(rule, ids.substr(1));
    }
    return found;
  });
  if (!chosen) return std::unexpected(chosen.error());
  if (chosen->empty()) return prune_visits(database, limits, now);
  return database.engine().run(Access::write, [&](Transaction& sql) {
    std::vector<Pruned> pruned;
    for (const auto& [rule, ids] : *chosen) {
      pruned.push_back(
          rule.taking(rule.kind.name == all_thumbnails.name
                          ? sql.run(formatted("DELETE FROM thumbnails WHERE event IN ({}) RETURNING event", ids)).size()
                          : delete_events(sql, {ids})));
    }
    return pruned;
  });
}

Result<std::vector<Pruned>> survey_events(const Database& database, const config::EventLimits& limits, UtcTime now) {
  return database.engine().run(Access::survey, [&](Transaction& sql) {
    std::vector<Pruned> due;
    for (const PruningRule& rule : pruning_rules(sql, limits, now)) {
      Pruned pruned = rule.taking(sql.value("SELECT count(*) FROM " + rule.rows(), {rule.bound}).integer());
      if (pruned.count == 0) continue;
      pruned.among = sql.value(formatted("SELECT count(*) FROM {}", rule.kind.rows)).integer();
      due.push_back(std::move(pruned));
    }
    return due;
  });
}

}  // namespace watchword::store
