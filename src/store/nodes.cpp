#include "store/nodes.hpp"

#include "store/sql.hpp"

namespace watchword::store {
namespace {

/// Past leases judge the events that a node brings after an outage.
constexpr int epochs_kept = 100;

template <class Type>
Value value_or_null(const std::optional<Type>& held) {
  return held ? Value(*held) : Value();
}

Census take_census(Transaction& sql, UtcTime now) {
  Census census{now};
  for (const Row& row :
       sql.run("SELECT id, run, state, report, started_ms, steady_ms, seen_ms FROM nodes ORDER BY id")) {
    census.nodes.push_back(
        {row[0].text(), row[1].text(), row[2].text(), row[3].text(), row[4].time(), row[5].time(), row[6].time()});
  }
  for (const Row& row : sql.run(R"(SELECT camera, epoch, CASE state WHEN 'held' THEN node END, since_ms, cost, manual
                                   FROM leases WHERE state <> 'past')")) {
    Lease& lease = census.leases[row[0].text()] = {row[0].text(), row[1].integer(), row[2].text(), row[3].time()};
    if (!row[4].is_null()) lease.cost = row[4].real();
    if (!row[5].is_null()) lease.manual = row[5].integer() != 0;
  }
  return census;
}

}  // namespace

Result<Census> Nodes::beat(const NodeRow& self, bool joining, std::span<const Lease> changed) {
  return database_.engine().run(Access::write, [&](Transaction& sql) {
    const UtcTime now = sql.now();
    const Value written =
        sql.value(R"(
        INSERT INTO nodes (id, run, state, report, started_ms, steady_ms, seen_ms) VALUES ($1, $2, $3, $4, $5, $5, $5)
        ON CONFLICT (id) DO UPDATE SET run = $2, state = $3, report = $4, seen_ms = $5,
          started_ms = CASE WHEN nodes.run = $2 AND nodes.seen_ms > $6 THEN nodes.started_ms ELSE $5 END,
          steady_ms = CASE WHEN nodes.seen_ms > $6 THEN nodes.steady_ms ELSE $5 END
        WHERE nodes.run = $2 OR $7 = 1 RETURNING id)",
                  {database_.node(), self.run, self.state, self.report, now, now - longest_pause, joining});
    if (written.is_null()) {
      throw Refused({Fault::conflict, "another server runs on a copy of this data folder; delete node.id in the copy"});
    }
    for (const Lease& lease : changed) {
      sql.run(
          "UPDATE leases SET state = $3, cost = $4, manual = $5 WHERE camera = $1 AND epoch = $2 AND state = 'held'",
          {lease.camera, lease.epoch, lease.node.empty() ? "released" : "held", value_or_null(lease.cost),
           value_or_null(lease.manual)});
    }
    return take_census(sql, now);
  });
}

Result<std::optional<Lease>> Nodes::claim(const Lease& last, UtcTime::duration delay) {
  return database_.engine().run(Access::write, [&](Transaction& sql) -> std::optional<Lease> {
    Lease next{last.camera, last.epoch + 1, database_.node(), sql.now() + delay, last.cost, last.manual};
    const Value won = sql.value(
        R"(INSERT INTO leases (camera, epoch, node, since_ms, state, cost, manual)
                                   VALUES ($1, $2, $3, $4, 'held', $5, $6) ON CONFLICT DO NOTHING RETURNING epoch)",
        {next.camera, next.epoch, next.node, next.since, value_or_null(next.cost), value_or_null(next.manual)});
    if (won.is_null()) return std::nullopt;
    sql.run("UPDATE leases SET state = 'past' WHERE camera = $1 AND epoch = $2", {last.camera, last.epoch});
    sql.run("DELETE FROM leases WHERE camera = $1 AND epoch < $2", {last.camera, last.epoch - epochs_kept});
    return next;
  });
}

Result<> Nodes::forget(const std::string& id) {
  return database_.engine().run(Access::survey, [&](Transaction& sql) {
    sql.run("DELETE FROM nodes WHERE id = $1", {id});
    sql.run("DELETE FROM recordings WHERE node = $1", {id});
    sql.run("DELETE FROM recording_totals WHERE node = $1", {id});
  });
}

}  // namespace watchword::store
