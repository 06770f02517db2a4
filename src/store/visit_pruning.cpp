#include "store/visit_pruning.hpp"

#include "store/visit_table.hpp"

namespace watchword::store {
namespace {

constexpr std::size_t visits_pruned_at_once = 200;
constexpr std::string_view visit_is_unstarred = R"(NOT EXISTS (
    SELECT 1 FROM stars s WHERE s.camera = v.camera AND s.to_ms > v.start_ms AND s.from_ms <= v.end_ms))";

/// The ids, with commas between.
std::string chosen_visits(Transaction& sql, std::string_view rows, std::string_view order, const Value& bound) {
  std::string ids;
  if (bound.is_null()) return ids;
  for (const Row& row :
       sql.run(formatted("SELECT v.id FROM {} AND {} ORDER BY {} LIMIT $2", rows, visit_is_unstarred, order),
               {bound, visits_pruned_at_once})) {
    ids += formatted("{}{}", ids.empty() ? "" : ",", row[0].integer());
  }
  return ids;
}

struct ChosenVisits {
  std::string ids;
  Pruned as;
};

std::vector<ChosenVisits> choose_visits(Transaction& sql, const config::EventLimits& limits, UtcTime now) {
  const auto expiry = [&](std::optional<Duration> age) {
    return age ? Value(now - std::chrono::ceil<UtcTime::duration>(*age)) : Value();
  };
  const std::int64_t newest_too_many = sql.value("SELECT max(id) FROM events").integer() - limits.event_count;
  const Value oldest_event =
      newest_too_many <= 0
          ? Value()
          : sql.value("SELECT time_ms FROM events WHERE id > $1 ORDER BY id LIMIT 1", {newest_too_many});
  const Value newest_too_large = !limits.thumbnail_bytes ? Value()
                                                         : sql.value(R"(
      SELECT visit FROM (SELECT visit, sum(length(jpeg)) OVER (ORDER BY visit DESC) AS total FROM visit_pictures) AS sizes
      WHERE total > $1 ORDER BY visit DESC LIMIT 1)",
                                                                     {*limits.thumbnail_bytes / 2});
  sql.walk_indexes();
  const std::string ended = "visits v WHERE v.start_ms < $1 AND v.end_ms < $1";
  const std::string pictured = "visit_pictures p CROSS JOIN visits v WHERE v.id = p.visit AND ";
  std::vector<ChosenVisits> chosen{
      {chosen_visits(sql, ended, "v.start_ms", expiry(limits.event_age)), {"visits", "storage.events.max_age"}},
      {chosen_visits(sql, ended, "v.start_ms", oldest_event), {"visits", "storage.events.max_count"}},
      {chosen_visits(sql, pictured + "p.visit <= $1", "p.visit", newest_too_large),
       {"visits' pictures", "storage.thumbnails.max_size"}},
      {chosen_visits(sql, pictured + "v.end_ms < $1", "p.visit", expiry(limits.thumbnail_age)),
       {"visits' pictures", "storage.thumbnails.max_age"}}};
  std::erase_if(chosen, [](const ChosenVisits& each) { return each.ids.empty(); });
  return chosen;
}

}  // namespace

Result<std::vector<Pruned>> prune_visits(Database& database, const config::EventLimits& limits, UtcTime now) {
  auto chosen =
      database.engine().run(Access::survey, [&](Transaction& sql) { return choose_visits(sql, limits, now); });
  if (!chosen) return std::unexpected(chosen.error());
  if (chosen->empty()) return {};
  return database.engine().run(Access::write, [&](Transaction& sql) {
    std::vector<Pruned> pruned;
    for (auto [ids, as] : *chosen) {
      as.count = as.what == "visits"
                     ? delete_visits(sql, {formatted("v.id IN ({})", ids)}, visits_pruned_at_once)
                     : sql.run(formatted("DELETE FROM visit_pictures WHERE visit IN ({}) RETURNING visit", ids)).size();
      pruned.push_back(std::move(as));
    }
    return pruned;
  });
}

std::uint64_t room_for_thumbnails(Transaction& sql, std::uint64_t limit) {
  const std::uint64_t taken = sql.value("SELECT CAST(sum(length(jpeg)) AS bigint) FROM visit_pictures").integer();
  return limit - std::min(taken, limit / 2);
}

}  // namespace watchword::store
