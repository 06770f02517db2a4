#include "store/copy.hpp"

#include "base/url.hpp"
#include "store/database.hpp"
#include "store/folder_lock.hpp"
#include "store/migrations.hpp"
#include "store/postgres.hpp"
#include "store/sqlite.hpp"

namespace watchword::store {
namespace {

struct Table {
  std::string name;
  std::string columns;  ///< The key's come first.
  std::size_t key_columns = 1;
  int rows_at_once = 20'000;
  bool numbered = false;
};

const std::array copied_tables{
    Table{.name = "events",
          .columns =
              "id, time_ms, camera, type, track, label, score, box_left, box_top, box_width, box_height, zone, line, "
              "direction, text, uid, words, folded, heading, circumstance, speaker",
          .numbered = true},
    Table{"terms", "term, time_ms, event", 3},
    Table{"thumbnails", "event, jpeg", 1, 500},
    Table{"tracks", "event, start_ms, path, zones, lines", 1, 2000},
    Table{.name = "visits",
          .columns = "id, camera, start_ms, end_ms, closes_ms, raised_ms, revision, details",
          .numbered = true},
    Table{"visit_terms", "term, camera, start_ms, visit", 4},
    Table{"visit_pictures", "visit, jpeg", 1, 100},
    Table{"visit_views", "visit, account, seen_ms", 2},
    Table{"visit_marks", "account, seen_ms"},
    Table{"recordings", "camera, start_ms, end_ms, bytes", 2},
    Table{"recording_totals", "camera, bytes"},
    Table{.name = "stars", .columns = "id, camera, from_ms, to_ms, note", .numbered = true},
    Table{.name = "outbox",
          .columns = "id, message, webhook, rule, event, created_ms, state, attempts, next_ms, attempted_ms, error, "
                     "payload, thread",
          .rows_at_once = 100,
          .numbered = true},
    Table{"batches",
          "id, owner, request, created_ms, state, due_ms, epoch, attempts, sound, bytes, node, outcome, progress", 1,
          100},
    Table{"batch_pieces", "sound, place, bytes", 2, 16},
    Table{.name = "open_spans",
          .columns = "camera, track, zone, node, uid, seen_ms, label, score, box_left, box_top, box_width, box_height, "
                     "pictured, ended",
          .key_columns = 4},
    Table{"cooldowns", "rule, camera, subject, fired_ms", 4},
    Table{.name = "broker_alerts",
          .columns = "id, node, camera, event, created_ms, payload",
          .rows_at_once = 100,
          .numbered = true},
    Table{"webhook_faults", "webhook, error"},
    Table{"shares", "id, hash, camera, from_ms, to_ms, created_ms, expires_ms, note, maker, account"},
    Table{"deletions", "camera, from_ms, to_ms, node, again_ms", 4},
    Table{"visit_messages", "visit, receiver, state, remote", 2},
    Table{"health_alerts", "problem, details, seen_ms, lasts, relapses, node"},
    Table{"track_traits",
          "event, camera, end_ms, label, stay_ms, marks, cells, zones, upper_l, upper_a, upper_b, lower_l, lower_a, "
          "lower_b, colours, trail, look"},
    Table{"undescribed_tracks", "event, camera, due_ms"},
    Table{"speech_usage", "token, month, sound_ms", 2},
    Table{"counters", "name, unused"},
    Table{"settings", "key, value"},
};

/// The rows that follow `last`, or the first ones if it is empty.
Rows rows_after(Transaction& source, const Table& table, const Row& last) {
  Statement statement;
  std::size_t key_end = 0;
  for (std::size_t index = 0; index < table.key_columns; ++index) {
    key_end = table.columns.find(',', key_end + 1);
    if (!last.empty()) statement.sql += "," + statement.bind(last[index]);
  }
  const std::string key = table.columns.substr(0, key_end);
  const std::string condition = last.empty() ? "" : formatted("WHERE ({}) > ({})", key, statement.sql.substr(1));
  return source.run(formatted("SELECT {} FROM {} {} ORDER BY {} LIMIT {}", table.columns, table.name, condition, key,
                              table.rows_at_once),
                    statement.parameters);
}

std::int64_t copy_table(Transaction& source, Transaction& target, const Table& table) {
  std::int64_t count = 0;
  for (Rows rows = rows_after(source, table, {}); !rows.empty(); rows = rows_after(source, table, rows.back())) {
    load_postgres(target, table.name, table.columns, rows);
    count += std::ssize(rows);
  }
  if (table.numbered) {
    const Value last_id = source.value("SELECT seq FROM sqlite_sequence WHERE name = $1", {table.name});
    target.run("SELECT setval(pg_get_serial_sequence($1, 'id'), $2, false)", {table.name, last_id.integer() + 1});
  }
  target.run("ANALYZE " + table.name);
  return count;
}

void save_table(Transaction& source, Transaction& target, const Table& table) {
  for (Rows rows = rows_after(source, table, {}); !rows.empty(); rows = rows_after(source, table, rows.back())) {
    std::string places;
    for (std::size_t column = 1; column <= rows.front().size(); ++column) places += formatted(",${}", column);
    const std::string insert =
        formatted("INSERT INTO {} ({}) VALUES ({})", table.name, table.columns, places.substr(1));
    for (const Row& row : rows) target.run(insert, row);
  }
  if (!table.numbered) return;
  target.run("DELETE FROM sqlite_sequence WHERE name = $1", {table.name});
  const Value last_id = source.value("SELECT pg_sequence_last_value(pg_get_serial_sequence($1, 'id'))", {table.name});
  const Value largest = source.value("SELECT max(id) FROM " + table.name);
  target.run("INSERT INTO sqlite_sequence (name, seq) VALUES ($1, $2)",
             {table.name, std::max(last_id.integer(), largest.integer())});
}

}  // namespace

Result<> copy_from_postgres(const std::string& url, const std::filesystem::path& file) {
  const auto sqlite = open_sqlite(file);
  if (!sqlite) return std::unexpected(sqlite.error());
  return postgres_engine(url, false)->run(Access::survey, [&](Transaction& source) {
    source.run("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ");
    if (postgres_version(source) != latest_version) {
      throw Refused({Fault::invalid,
                     hide_url_password(url) + " is not of this release; back it up with the release that uses it"});
    }
    const Result<> copied = (*sqlite)->run(Access::write, [&](Transaction& target) {
      for (const Table& table : copied_tables) {
        target.run("DELETE FROM " + table.name);
        // PostgreSQL has a total for each node.
        if (table.name != "recording_totals") save_table(source, target, table);
      }
      target.run(
          "INSERT INTO recording_totals (camera, bytes) SELECT camera, sum(bytes) FROM recordings GROUP BY camera");
    });
    if (!copied) throw Refused(copied.error());
  });
}

Result<std::map<std::string, std::int64_t>> copy_to_postgres(const std::filesystem::path& folder,
                                                             const std::string& url) {
  const auto file = folder / sqlite_name;
  if (sqlite_version(file) == 0)
    return fail(Fault::not_found, "there is no database at {}; name its folder with --data", file.string());
  const auto lock = FolderLock::acquire(folder);
  if (!lock) return std::unexpected(lock.error());
  const auto sqlite = open_sqlite(file);
  if (!sqlite) return std::unexpected(sqlite.error());

  return postgres_engine(url, true)->run(Access::survey, [&](Transaction& target) {
    // A server that was started once with no cameras has stored nothing but its settings.
    target.run(
        "LOCK events, recordings, stars; DELETE FROM settings; DELETE FROM recording_totals; DELETE FROM outbox;"
        "DELETE FROM batches; DELETE FROM batch_pieces; DELETE FROM cooldowns; DELETE FROM broker_alerts;"
        "DELETE FROM open_spans; DELETE FROM webhook_faults; DELETE FROM counters; DELETE FROM visit_marks;"
        "DELETE FROM health_alerts; DELETE FROM speech_usage");
    if (!target.value("SELECT 1 FROM events UNION ALL SELECT 1 FROM recordings UNION ALL SELECT 1 FROM stars LIMIT 1")
             .is_null()) {
      throw Refused({Fault::conflict,
                     hide_url_password(url) + " has events, recordings or stars already; copy into a new database"});
    }
    std::map<std::string, std::int64_t> counts;
    const Result<> copied = (*sqlite)->run(Access::survey, [&](Transaction& source) {
      for (const Table& table : copied_tables) counts[table.name] = copy_table(source, target, table);
    });
    if (!copied) throw Refused(copied.error());
    return counts;
  });
}

}  // namespace watchword::store
