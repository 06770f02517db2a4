#include "store/alert_table.hpp"

#include "store/sql.hpp"

namespace watchword::store {
namespace {

/// Events come out of order, so a rule's earlier alerts count for this long after their cool-downs.
constexpr std::chrono::hours cooldown_memory(1);

/// The rows that were copied from SQLite name no node.
constexpr std::string_view of_this_node = "node IN ($1, '')";

bool begin_cooldown(Transaction& sql, const Alert& alert, const events::Event& event) {
  const auto length = std::chrono::ceil<UtcTime::duration>(alert.cooldown);
  if (length == UtcTime::duration()) return true;
  const auto run = [&](std::string_view verb, UtcTime after, UtcTime before) {
    return sql.run(formatted("{} FROM cooldowns WHERE rule = $1 AND camera = $2 AND subject = $3 AND fired_ms > $4 "
                             "AND fired_ms < $5",
                             verb),
                   {alert.rule, event.camera, alert.subject, after, before});
  };
  if (!run("SELECT 1", event.time - length, event.time + length).empty()) return false;
  run("DELETE", all_time.from, event.time - length - cooldown_memory);
  sql.run("INSERT INTO cooldowns VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING",
          {alert.rule, event.camera, alert.subject, event.time});
  return true;
}

}  // namespace

bool add_alert(Transaction& sql, const Alert& alert, const events::Event& event, const std::string& node) {
  if (!begin_cooldown(sql, alert, event)) return false;
  add_messages(sql, alert, event.camera, event.id, node);
  return true;
}

void add_messages(Transaction& sql, const Alert& alert, const std::string& camera, std::int64_t event,
                  const std::string& node) {
  const UtcTime now = utc_now();
  for (const WebhookMessage& message : alert.messages) add_to_outbox(sql, message, now);
  if (alert.broker_payload.empty()) return;
  sql.run("INSERT INTO broker_alerts (node, camera, event, created_ms, payload) VALUES ($1, $2, $3, $4, $5)",
          {node, camera, event, now, alert.broker_payload});
}

Result<std::vector<BrokerAlert>> AlertTable::for_broker(int limit) const {
  return database_.unwatched_engine().run(Access::read, [&](Transaction& sql) {
    std::vector<BrokerAlert> found;
    for (const Row& row : sql.run(
             formatted("SELECT id, camera, event, created_ms, payload FROM broker_alerts WHERE {} ORDER BY id LIMIT $2",
                       of_this_node),
             {database_.node(), limit})) {
      found.push_back({row[0].integer(), row[1].text(), row[2].integer(), row[3].time(), row[4].text()});
    }
    return found;
  });
}

Result<> AlertTable::remove_for_broker(std::span<const std::int64_t> ids) {
  return database_.engine().run(Access::write, [&](Transaction& sql) {
    for (const std::int64_t id : ids) sql.run("DELETE FROM broker_alerts WHERE id = $1", {id});
  });
}

Result<std::int64_t> AlertTable::trim(const OutboxLimits& limits, const std::vector<std::string>& rules, UtcTime now) {
  return database_.engine().run(Access::write, [&](Transaction& sql) -> std::int64_t {
    Statement kept{"''"};
    for (const std::string& rule : rules) kept.sql += "," + kept.bind(rule);
    sql.run(formatted("DELETE FROM cooldowns WHERE rule NOT IN ({})", kept.sql), kept.parameters);
    return std::ssize(sql.run(formatted(R"(
        DELETE FROM broker_alerts WHERE created_ms < $2 OR ({0} AND
          id <= (SELECT id FROM broker_alerts WHERE {0} ORDER BY id DESC LIMIT 1 OFFSET $3)) RETURNING id)",
                                        of_this_node),
                              {database_.node(), now - limits.pending_age, limits.pending}));
  });
}

}  // namespace watchword::store
