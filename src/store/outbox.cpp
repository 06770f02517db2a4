#include "store/outbox.hpp"

#include "base/text.hpp"
#include "store/sql.hpp"

namespace watchword::store {
namespace {

const std::string delivery_columns = "id, message, webhook, rule, event, created_ms, state, attempts, next_ms, error";

std::optional<UtcTime> time_or_none(const Value& value) {
  return value.is_null() ? std::nullopt : std::optional(value.time());
}

Delivery delivery_in(const Row& row) {
  return {row[0].integer(), row[1].text(), row[2].text(),    row[3].text(),        row[4].integer(),
          row[5].time(),    row[6].text(), row[7].integer(), time_or_none(row[8]), row[9].text()};
}

void set_fault(Transaction& sql, const std::string& webhook, const std::string& error) {
  sql.run(error.empty() ? "DELETE FROM webhook_faults WHERE webhook = $1"
                        : "INSERT INTO webhook_faults VALUES ($1, $2) ON CONFLICT (webhook) DO UPDATE SET error = $2",
          error.empty() ? Row{webhook} : Row{webhook, error});
}

}  // namespace

std::int64_t give_up_pending(Transaction& sql, const std::string& error, const std::string& condition,
                             const Row& values) {
  return std::ssize(sql.run(formatted("UPDATE outbox SET state = 'failed', next_ms = NULL, payload = NULL, error = {} "
                                      "WHERE state = 'pending' AND {} RETURNING id",
                                      error, condition),
                            values));
}

bool add_to_outbox(Transaction& sql, const WebhookMessage& message, UtcTime now) {
  if (message.payload.size() > WebhookMessage::max_payload_bytes) {
    throw Refused({Fault::too_large,
                   formatted("a webhook's payload may have {} bytes at most", WebhookMessage::max_payload_bytes)});
  }
  const std::string id = "msg_" + sha256(message.webhook + '\n' + message.key).substr(0, 32);
  return !sql.run(R"(INSERT INTO outbox (message, webhook, rule, event, created_ms, state, attempts, next_ms, payload,
                                         thread)
                     VALUES ($1, $2, $3, $4, $5, 'pending', 0, $5, $6, $7) ON CONFLICT (message) DO NOTHING RETURNING id)",
                  {id, message.webhook, message.rule.empty() ? Value() : Value(message.rule),
                   message.event == 0 ? Value() : Value(message.event), now, message.payload,
                   message.thread.empty() ? Value() : Value(message.thread)})
              .empty();
}

Result<> Outbox::add(std::span<const WebhookMessage> messages, UtcTime now) {
  return database_.engine().run(Access::write, [&](Transaction& sql) {
    for (const WebhookMessage& message : messages) add_to_outbox(sql, message, now);
  });
}

Result<std::map<std::string, bool>> Outbox::due(UtcTime now) const {
  return database_.unwatched_engine().run(Access::read, [&](Transaction& sql) {
    std::map<std::string, bool> webhooks;
    for (const Row& row :
         sql.run("SELECT webhook, min(attempts) FROM outbox WHERE state = 'pending' AND next_ms <= $1 GROUP BY webhook",
                 {now})) {
      webhooks[row[0].text()] = row[1].integer() == 0;
    }
    return webhooks;
  });
}

Result<std::optional<Delivery>> Outbox::claim(const std::string& webhook, bool untried_only, UtcTime now,
                                              UtcTime lease_end) {
  return database_.engine().run(Access::write, [&](Transaction& sql) -> std::optional<Delivery> {
    const Value id = sql.value(formatted(R"(
        SELECT id FROM outbox o WHERE state = 'pending' AND webhook = $1 AND next_ms <= $2 {} AND NOT EXISTS (
          SELECT 1 FROM outbox e WHERE e.state = 'pending' AND e.webhook = $1 AND e.thread = o.thread AND e.id < o.id)
        ORDER BY next_ms, id LIMIT 1{})",
                                         untried_only ? "AND attempts = 0" : "", sql.skip_locked()),
                               {webhook, now});
    if (id.is_null()) return std::nullopt;
    const Rows rows =
        sql.run("UPDATE outbox SET attempts = attempts + 1, next_ms = $2, claimant = $3 WHERE id = $1 RETURNING " +
                    delivery_columns + ", payload",
                {id, lease_end, database_.node()});
    Delivery claimed = delivery_in(rows.at(0));
    claimed.payload = rows[0].back().text();
    return claimed;
  });
}

Result<> Outbox::mark_delivered(const Delivery& claimed, UtcTime now) {
  return database_.engine().run(Access::write, [&](Transaction& sql) {
    sql.run(R"(UPDATE outbox SET state = 'delivered', next_ms = NULL, attempted_ms = $2, error = NULL, payload = NULL
               WHERE id = $1)",
            {claimed.id, now});
    set_fault(sql, claimed.webhook, "");
  });
}

Result<> Outbox::mark_failed(const Delivery& claimed, const std::string& error, UtcTime now,
                             std::optional<UtcTime> retry) {
  return database_.engine().run(Access::write, [&](Transaction& sql) {
    const Value held = sql.value(R"(UPDATE outbox SET next_ms = $3, attempted_ms = $4, error = $5, claimant = NULL
                                    WHERE id = $1 AND attempts = $2 AND state = 'pending' RETURNING id)",
                                 {claimed.id, claimed.attempts, retry.value_or(now), now, error});
    if (held.is_null()) return;
    set_fault(sql, claimed.webhook, error);
    if (!retry) give_up_pending(sql, "error", "id = $1", {claimed.id});
  });
}

Result<> Outbox::release_claims(UtcTime now) {
  return database_.engine().run(Access::write, [&](Transaction& sql) {
    sql.run("UPDATE outbox SET next_ms = $2, claimant = NULL WHERE state = 'pending' AND claimant = $1",
            {database_.node(), now});
  });
}

Result<> Outbox::hasten(const std::string& webhook, UtcTime now) {
  return database_.engine().run(Access::write, [&](Transaction& sql) {
    sql.run(
        "UPDATE outbox SET next_ms = $2 WHERE state = 'pending' AND webhook = $1 AND next_ms > $2 AND claimant IS NULL",
        {webhook, now});
  });
}

Result<> Outbox::note_test(const std::string& webhook, const std::string& error) {
  return database_.engine().run(Access::write, [&](Transaction& sql) { set_fault(sql, webhook, error); });
}

Result<std::map<std::string, std::string>> Outbox::faults() const {
  return database_.unwatched_engine().run(Access::read, [&](Transaction& sql) {
    std::map<std::string, std::string> found;
    for (const Row& row : sql.run("SELECT webhook, error FROM webhook_faults")) found[row[0].text()] = row[1].text();
    return found;
  });
}

Result<std::int64_t> Outbox::abandon(const std::string& webhook, const std::string& why) {
  return database_.engine().run(Access::write, [&](Transaction& sql) {
    set_fault(sql, webhook, "");
    return give_up_pending(sql, "$1", "webhook = $2", {why, webhook});
  });
}

Result<Outbox::Trimmed> Outbox::trim(const OutboxLimits& limits, UtcTime now) {
  return database_.engine().run(Access::write, [&](Transaction& sql) {
    Trimmed trimmed;
    trimmed.expired = give_up_pending(sql, "'given up as too old' || coalesce(': ' || error, '')", "created_ms < $1",
                                      {now - limits.pending_age});
    trimmed.evicted = give_up_pending(sql, "'given up, as too many were waiting'", R"(id IN (
        SELECT id FROM (SELECT id, row_number() OVER (PARTITION BY webhook ORDER BY id DESC) AS place
                        FROM outbox WHERE state = 'pending') AS ranked WHERE place > $1))",
                                      {limits.pending});
    sql.run(R"(DELETE FROM outbox WHERE state <> 'pending' AND (created_ms < $1 OR
               id <= (SELECT id FROM outbox WHERE state <> 'pending' ORDER BY id DESC LIMIT 1 OFFSET $2)))",
            {now - limits.finished_age, limits.finished});
    return trimmed;
  });
}

Result<std::vector<Delivery>> Outbox::recent(int limit) const {
  return database_.engine().run(Access::read, [&](Transaction& sql) {
    std::vector<Delivery> found;
    for (const Row& row : sql.run("SELECT " + delivery_columns + " FROM outbox ORDER BY id DESC LIMIT $1", {limit})) {
      found.push_back(delivery_in(row));
    }
    return found;
  });
}

Result<std::map<std::string, WebhookRecord>> Outbox::records(const std::vector<std::string>& webhooks) const {
  return database_.engine().run(Access::read, [&](Transaction& sql) {
    std::map<std::string, WebhookRecord> records;
    for (const std::string& name : webhooks) {
      records[name] = {
          sql.value("SELECT count(*) FROM outbox WHERE state = 'pending' AND webhook = $1", {name}).integer(),
          sql.value("SELECT error FROM webhook_faults WHERE webhook = $1", {name}).text(),
          time_or_none(sql.value(R"(SELECT attempted_ms FROM outbox WHERE webhook = $1 AND attempted_ms IS NOT NULL
                                    AND state = 'delivered' ORDER BY attempted_ms DESC LIMIT 1)",
                                 {name}))};
    }
    return records;
  });
}

}  // namespace watchword::store
