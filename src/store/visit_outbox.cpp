#include "store/visit_outbox.hpp"

#include "store/sql.hpp"

namespace watchword::store {
namespace {

VisitRecords records_of_visit(Transaction& sql, std::int64_t visit) {
  VisitRecords found;
  for (const Row& row : sql.run("SELECT receiver, state FROM visit_messages WHERE visit = $1", {visit}))
    found[row[0].text()] = row[1].text();
  return found;
}

}  // namespace

VisitRecords VisitOutbox::records(const events::Visit& visit) const { return records_of_visit(sql_, visit.id); }

VisitRecords VisitOutbox::records_before(const events::Visit& visit) const {
  const Value id =
      sql_.value("SELECT id FROM visits WHERE camera = $1 AND start_ms < $2 ORDER BY start_ms DESC LIMIT 1",
                 {visit.camera, visit.start});
  return records_of_visit(sql_, id.integer());
}

UtcTime VisitOutbox::last_trigger(const events::Visit& visit) const {
  return sql_
      .value("SELECT max(time_ms) FROM events WHERE camera = $1 AND type = 'trigger' AND time_ms BETWEEN $2 AND $3",
             {visit.camera, visit.start, visit.end})
      .time();
}

void VisitOutbox::record(const events::Visit& visit, const std::string& receiver, const std::string& state) {
  sql_.run(R"(INSERT INTO visit_messages (visit, receiver, state) VALUES ($1, $2, $3)
              ON CONFLICT (visit, receiver) DO UPDATE SET state = $3)",
           {visit.id, receiver, state});
}

void VisitOutbox::add(const events::Visit& visit, const Alert& alert) {
  add_messages(sql_, alert, visit.camera, 0, node_);
}

Result<std::string> remote_message(const Database& database, std::int64_t visit, const std::string& receiver) {
  return database.engine().run(Access::read, [&](Transaction& sql) {
    return sql.value("SELECT remote FROM visit_messages WHERE visit = $1 AND receiver = $2", {visit, receiver}).text();
  });
}

Result<> set_remote_message(const Database& database, std::int64_t visit, const std::string& receiver,
                            const std::string& id) {
  return database.engine().run(Access::write, [&](Transaction& sql) {
    sql.run("UPDATE visit_messages SET remote = $3 WHERE visit = $1 AND receiver = $2", {visit, receiver, id});
  });
}

}  // namespace watchword::store
