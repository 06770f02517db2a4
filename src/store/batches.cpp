#include "store/batches.hpp"

#include "store/node_id.hpp"
#include "store/sql.hpp"

namespace watchword::store {
namespace {

// An upload has a row too, named for its sound, so that it counts towards the limits and its pieces are kept.
const std::string batch_columns =
    "id, owner, request, created_ms, state, due_ms, epoch, attempts, sound, bytes, node, progress";
const std::string still_claimed = " WHERE id = $1 AND epoch = $2 AND sound = $3 AND state = 'running' RETURNING id";

/// A client that sends nothing for 30 s is cut off, but one that trickles takes long over a piece.
constexpr std::chrono::minutes upload_patience(30);

Batch batch_in(const Row& row) {
  return {row[0].text(),
          row[1].text(),
          row[2].text(),
          row[3].time(),
          row[4].text(),
          row[5].time(),
          row[6].integer(),
          row[7].integer(),
          row[8].text(),
          static_cast<std::uint64_t>(row[9].integer()),
          row[10].text(),
          row.size() > 12 ? row[12].text() : "",
          static_cast<int>(row[11].integer())};
}

Rows select_batch(Transaction& sql, const std::string& id) {
  return sql.run("SELECT " + batch_columns + ", outcome FROM batches WHERE id = $1 AND state <> 'receiving'", {id});
}

bool update_claimed(Transaction& sql, const Batch& claimed, const std::string& changes, const Row& values) {
  Row all{claimed.id, claimed.epoch, claimed.sound};
  all.insert(all.end(), values.begin(), values.end());
  return !sql.run("UPDATE batches SET " + changes + still_claimed, all).empty();
}

Refused upload_has_gone() { return Refused({Fault::conflict, "the upload stalled, and was given up; send it again"}); }

}  // namespace

std::string Batches::new_sound() { return random_id(); }

Result<> Batches::add_piece(const std::string& sound, std::uint64_t offset, std::string piece) {
  const std::uint64_t total = offset + piece.size();
  const Row values{sound, offset, Blob{std::move(piece)}};
  return database_.engine().run(Access::write, [&](Transaction& sql) {
    const UtcTime now = sql.now();
    if (offset == 0) {
      sql.run(R"(INSERT INTO batches (id, owner, request, created_ms, state, due_ms, epoch, attempts, sound, bytes)
                 VALUES ($1, '', '', $2, 'receiving', $2, 0, 0, $1, 0) ON CONFLICT (id) DO NOTHING)",
              {sound, now});
    }
    if (sql.run("UPDATE batches SET bytes = $2, due_ms = $3 WHERE id = $1 RETURNING id", {sound, total, now}).empty()) {
      throw upload_has_gone();
    }
    const Row used = sql.run("SELECT count(*), sum(bytes) FROM batches WHERE outcome IS NULL").at(0);
    if (used[0].integer() > limits_.unfinished || std::cmp_greater(used[1].integer(), limits_.bytes)) {
      throw Refused(
          {Fault::overloaded,
           formatted("the queue holds at most {} jobs and the bytes that speech.max_spool allows; try again later",
                     limits_.unfinished),
           "", std::chrono::seconds(30)});
    }
    sql.run("INSERT INTO batch_pieces (sound, place, bytes) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING", values);
  });
}

Result<Batch> Batches::submit(const Batch& batch) {
  return database_.engine().run(Access::write, [&](Transaction& sql) {
    const Value bytes = sql.value("DELETE FROM batches WHERE id = $1 RETURNING bytes", {batch.sound});
    if (!bytes.is_null()) {
      sql.run(R"(INSERT INTO batches (id, owner, request, created_ms, state, due_ms, epoch, attempts, sound, bytes)
                 VALUES ($1, $2, $3, $4, 'queued', $4, 0, 0, $5, $6) ON CONFLICT (id) DO NOTHING)",
              {batch.id, batch.owner, batch.request, sql.now(), batch.sound, bytes});
    }
    const Rows stored = select_batch(sql, batch.id);
    if (stored.empty()) throw upload_has_gone();
    return batch_in(stored[0]);
  });
}

Result<Batch> Batches::find(const std::string& id) const {
  return database_.engine().run(Access::read, [&](Transaction& sql) {
    const Rows found = select_batch(sql, id);
    if (found.empty()) throw Refused({Fault::not_found, "there is no such job"});
    return batch_in(found[0]);
  });
}

Result<std::vector<Batch>> Batches::recent(const std::optional<std::string>& owner, int limit) const {
  return database_.engine().run(Access::read, [&](Transaction& sql) {
    std::vector<Batch> found;
    for (const Row& row : sql.run("SELECT " + batch_columns + R"( FROM batches
             WHERE state <> 'receiving' AND owner = coalesce($1, owner) ORDER BY created_ms DESC, id LIMIT $2)",
                                  {owner ? Value(*owner) : Value(), limit})) {
      found.push_back(batch_in(row));
    }
    return found;
  });
}

Result<> Batches::remove(const std::string& id) {
  return database_.engine().run(Access::write,
                                [&](Transaction& sql) { sql.run("DELETE FROM batches WHERE id = $1", {id}); });
}

Result<std::optional<Batch>> Batches::claim(const std::string& node, UtcTime::duration lease,
                                            const std::string& last_owner) {
  const std::string next =
      "SELECT id FROM batches WHERE outcome IS NULL AND state <> 'receiving' AND due_ms <= $1 "
      "ORDER BY owner <= $2, owner, created_ms, id LIMIT 1";
  return database_.unwatched_engine().run(Access::write, [&](Transaction& sql) -> std::optional<Batch> {
    const UtcTime now = sql.now();
    const Value id = sql.value(next + sql.skip_locked(), {now, last_owner});
    if (id.is_null()) return std::nullopt;
    return batch_in(sql.run(R"(UPDATE batches SET state = 'running', due_ms = $2, node = $3, epoch = epoch + 1,
                               attempts = attempts + 1, progress = 0 WHERE id = $1 RETURNING )" +
                                batch_columns,
                            {id, now + lease, node})
                        .at(0));
  });
}

Result<std::string> Batches::piece(const Batch& claimed, std::uint64_t offset) const {
  return database_.engine().run(Access::read, [&](Transaction& sql) {
    const Value bytes =
        sql.value("SELECT bytes FROM batch_pieces WHERE sound = $1 AND place = $2", {claimed.sound, offset});
    if (bytes.is_null()) throw Refused({Fault::not_found, "the job's sound is missing from the database"});
    return bytes.bytes();
  });
}

Result<bool> Batches::renew(const Batch& claimed, UtcTime::duration lease) {
  return database_.engine().run(Access::write, [&](Transaction& sql) {
    return update_claimed(sql, claimed, "due_ms = $4, progress = $5", {sql.now() + lease, claimed.percent});
  });
}

Result<bool> Batches::give_back(const Batch& claimed) {
  return database_.engine().run(Access::write, [&](Transaction& sql) {
    return update_claimed(sql, claimed, "state = 'queued', due_ms = $4, attempts = attempts - 1", {sql.now()});
  });
}

Result<bool> Batches::finish(const Batch& ended, const std::optional<WebhookMessage>& message) {
  return database_.engine().run(Access::write, [&](Transaction& sql) {
    const bool held = update_claimed(sql, ended, "state = $4, outcome = $5, due_ms = $6, request = $7",
                                     {ended.state, ended.outcome, sql.now(), ended.request});
    if (held && message) add_to_outbox(sql, *message, utc_now());
    return held;
  });
}

Result<bool> Batches::sweep() {
  return database_.unwatched_engine().run(Access::write, [&](Transaction& sql) {
    const UtcTime now = sql.now();
    const Value last_too_many =
        sql.value("SELECT due_ms FROM batches WHERE outcome IS NOT NULL ORDER BY due_ms DESC LIMIT 1 OFFSET $1",
                  {limits_.finished});
    sql.run("DELETE FROM batches WHERE outcome IS NOT NULL AND due_ms <= $1",
            {std::max(now - limits_.finished_age, last_too_many.time())});
    sql.run("DELETE FROM batches WHERE outcome IS NULL AND state = 'receiving' AND due_ms < $1",
            {now - upload_patience});
    // One at a time, since SQLite's log takes as much room as what is deleted.
    const Rows unneeded = sql.run(R"(SELECT sound, place FROM batch_pieces
        WHERE sound NOT IN (SELECT sound FROM batches WHERE outcome IS NULL) LIMIT 2)" +
                                  sql.skip_locked());
    if (!unneeded.empty()) sql.run("DELETE FROM batch_pieces WHERE sound = $1 AND place = $2", unneeded[0]);
    return unneeded.size() > 1;
  });
}

Result<> Batches::forget_uploads() {
  return database_.engine().run(Access::write,
                                [](Transaction& sql) { sql.run("DELETE FROM batches WHERE state = 'receiving'"); });
}

Result<std::uint64_t> Batches::stored_bytes() const {
  return database_.unwatched_engine().run(Access::read, [](Transaction& sql) -> std::uint64_t {
    return sql.value("SELECT sum(length(bytes)) FROM batch_pieces").integer();
  });
}

Result<std::int64_t> Batches::backlog() const {
  return database_.unwatched_engine().run(Access::read, [](Transaction& sql) {
    return sql.value("SELECT count(*) FROM batches WHERE outcome IS NULL AND state <> 'receiving'").integer();
  });
}

}  // namespace watchword::store
