#include "store/migrations.hpp"

#include <SQLiteCpp/Database.h>
#include <SQLiteCpp/Transaction.h>

#include <array>
#include <span>

#include "base/format.hpp"

namespace watchword::store {
namespace {

constexpr int application_id = 0x57574442;  // "WWDB"

/// Entry N takes a database from version N to N + 1. Never edit one that has been released; add another.
constexpr std::array migrations{
    // Every index ends in the row's id, so each gives its events in paging order.
    R"(
CREATE TABLE events (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  time_ms INTEGER NOT NULL,
  camera TEXT NOT NULL,
  type TEXT NOT NULL,
  track INTEGER, label TEXT, score REAL,
  box_left REAL, box_top REAL, box_width REAL, box_height REAL,
  zone TEXT, line TEXT, direction TEXT, text TEXT
) STRICT;
CREATE INDEX events_by_time ON events (time_ms);
CREATE INDEX events_by_camera ON events (camera, time_ms);
CREATE INDEX events_by_type ON events (type, time_ms);
CREATE INDEX events_by_label ON events (label, time_ms) WHERE label IS NOT NULL;
CREATE INDEX events_by_zone ON events (zone, time_ms) WHERE zone IS NOT NULL;
CREATE INDEX events_with_text ON events (time_ms) WHERE text IS NOT NULL;
CREATE TABLE thumbnails (
  event INTEGER PRIMARY KEY REFERENCES events (id) ON DELETE CASCADE,
  jpeg BLOB NOT NULL
) STRICT;
CREATE TABLE settings (key TEXT PRIMARY KEY, value TEXT NOT NULL) STRICT;
)",
};

}  // namespace

int latest_version() { return migrations.size(); }

Result<int> read_version(SQLite::Database& connection) {
  const int version = connection.execAndGet("PRAGMA user_version").getInt();
  const int tables = connection.execAndGet("SELECT count(*) FROM sqlite_schema").getInt();
  if (version == 0 && tables == 0) return 0;
  if (version < 1 || connection.execAndGet("PRAGMA application_id").getInt() != application_id) {
    return fail(Fault::invalid, "{} is another program's database; move it, or use another data folder",
                connection.getFilename());
  }
  if (version > latest_version()) {
    return fail(Fault::invalid, "{} is from a newer Watchword (version {}; this one reads up to {}); upgrade Watchword",
                connection.getFilename(), version, latest_version());
  }
  return version;
}

void migrate(SQLite::Database& connection, int version) {
  if (version == latest_version()) return;
  SQLite::Transaction transaction(connection, SQLite::TransactionBehavior::IMMEDIATE);
  for (const char* step : std::span(migrations).subspan(version)) connection.exec(step);
  connection.exec(formatted("PRAGMA application_id = {}; PRAGMA user_version = {}", application_id, latest_version()));
  transaction.commit();
}

}  // namespace watchword::store
