#include "store/scrub.hpp"

#include <SQLiteCpp/Database.h>

#include "store/spool.hpp"
#include "store/sqlite.hpp"

namespace watchword::store {

Result<> scrub_local_settings(const Database& database, const std::filesystem::path& folder) {
  const auto file = std::filesystem::absolute(folder / (database.node().empty() ? sqlite_name : Spool::file_name));
  try {
    // A checkpoint cannot run in a transaction, which is all that an Engine offers.
    constexpr int patience_ms = 1000;
    SQLite::Database connection(file.string(), SQLite::OPEN_READWRITE, patience_ms);
    connection.exec(R"(PRAGMA secure_delete = ON; PRAGMA temp_store = MEMORY; BEGIN IMMEDIATE;
                       CREATE TEMP TABLE kept AS SELECT * FROM settings; DELETE FROM settings;
                       INSERT INTO settings SELECT * FROM kept; COMMIT)");
    if (connection.execAndGet("PRAGMA wal_checkpoint(TRUNCATE)").getInt() == 0) return {};
    return fail(Fault::unavailable, "{} is in use by another program", file.string());
  } catch (const SQLite::Exception& error) {
    return fail(Fault::unavailable, "{}: {}", file.string(), error.what());
  }
}

Result<> scrub_shared_settings(const Database& database) {
  if (database.node().empty()) return {};
  // Unlike VACUUM FULL, this may run in a transaction.
  return database.unwatched_engine().run(Access::write,
                                         [](Transaction& sql) { sql.run("CLUSTER settings USING settings_pkey"); });
}

}  // namespace watchword::store
