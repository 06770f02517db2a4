#include "store/sqlite.hpp"

#include <SQLiteCpp/Database.h>
#include <SQLiteCpp/Statement.h>
#include <SQLiteCpp/Transaction.h>
#include <sqlite3.h>

#include <map>
#include <mutex>

#include "base/log.hpp"
#include "store/migrations.hpp"
#include "store/visit_table.hpp"

namespace watchword::store {
namespace {

constexpr int application_id = 0x57574442;  // "WWDB"

// A write gives up soon, so that a lock held by another program cannot hold up a shutdown.
constexpr int write_patience_ms = 250;
constexpr int read_patience_ms = 1000;
constexpr std::size_t max_idle_readers = 4;

/// Absolute, so that SQLite cannot take a folder named "file:" for a URI.
std::filesystem::path unambiguous(const std::filesystem::path& file) {
  std::error_code ignored;
  return std::filesystem::absolute(file, ignored).lexically_normal();
}

SQLite::Database open_reader(const std::filesystem::path& file) {
  return {unambiguous(file).string(), SQLite::OPEN_READONLY, read_patience_ms};
}

std::unexpected<Error> damaged(const std::filesystem::path& file, std::string_view cause) {
  return fail(Fault::unavailable, "{} is damaged ({}); restore a backup, or move it away to start afresh",
              file.string(), cause);
}

/// Turns SQLite's exceptions into errors. Fault::internal marks those that the data itself causes; the rest
/// may pass or be mended, and are Fault::unavailable.
template <class Work>
std::invoke_result_t<Work> guarded(const std::filesystem::path& file, Work work) {
  try {
    return work();
  } catch (const Refused& refused) {
    return std::unexpected(refused.error);
  } catch (const SQLite::Exception& error) {
    switch (error.getErrorCode() & 0xFF) {
      case SQLITE_CORRUPT:
      case SQLITE_NOTADB:
        return damaged(file, error.what());
      case SQLITE_BUSY:
      case SQLITE_LOCKED:
        return fail(Fault::unavailable, "{} is locked by another program; close that program", file.string());
      case SQLITE_FULL:
      case SQLITE_IOERR:
      case SQLITE_CANTOPEN:
      case SQLITE_READONLY:
      case SQLITE_NOMEM:
        return fail(Fault::unavailable, "{}: {}; check the disk's free space and the file's permissions", file.string(),
                    error.what());
      case SQLITE_CONSTRAINT:
      case SQLITE_MISMATCH:
      case SQLITE_TOOBIG:
        return fail(Fault::internal, "{}: {}", file.string(), error.what());
      default:
        return fail(Fault::unavailable, "{}: {}", file.string(), error.what());
    }
  }
}

bool is_present(const std::filesystem::path& file) {
  std::error_code error;
  return std::filesystem::exists(file, error) || error;
}

/// The cuts that SQLite overlooks: it pads a last page with zeros, and deletes the log of an empty database.
bool is_cut_off(const std::filesystem::path& file) {
  constexpr std::uintmax_t smallest_page = 512;
  if (size_on_disk(file.string() + "-wal") == 0) return size_on_disk(file) % smallest_page != 0;
  std::error_code error;
  return std::filesystem::file_size(file, error) < smallest_page && !error;
}

/// The settings hold passwords. SQLite gives the files that it adds later the database's permissions.
Result<> make_private(const std::filesystem::path& file) {
  using std::filesystem::perms;
  for (const char* suffix : {"", "-wal", "-shm"}) {
    std::error_code error;
    std::filesystem::permissions(file.string() + suffix, perms::owner_read | perms::owner_write, error);
    if (error && error != std::errc::no_such_file_or_directory) {
      return fail(Fault::unavailable, "cannot make {}{} private: {}; run as its owner", file.string(), suffix,
                  error.message());
    }
  }
  return {};
}

void bind_parameter(SQLite::Statement& statement, const std::string& name, const Value& value) {
  const auto bind = [&]<class Type>(const Type& held) {
    if constexpr (std::is_same_v<Type, std::monostate>) {
      statement.bind(name);
    } else if constexpr (std::is_same_v<Type, Blob>) {
      statement.bind(name, held.bytes.data(), static_cast<int>(held.bytes.size()));
    } else {
      statement.bind(name, held);
    }
  };
  std::visit(bind, value.held());
}

Value value_in(const SQLite::Column& column) {
  if (column.isInteger()) return column.getInt64();
  if (column.isFloat()) return column.getDouble();
  if (column.isText()) return column.getString();
  return column.isBlob() ? Value(Blob{column.getString()}) : Value();
}

class SqliteTransaction final : public Transaction {
 public:
  SqliteTransaction(SQLite::Database& connection, SQLite::TransactionBehavior behavior)
      : connection_(connection), transaction_(connection, behavior) {}

  Rows run(const std::string& sql, const Row& parameters) override {
    SQLite::Statement& statement = prepared_.try_emplace(sql, connection_, sql).first->second;
    statement.reset();
    for (std::size_t index = 0; index < parameters.size(); ++index) {
      bind_parameter(statement, "$" + std::to_string(index + 1), parameters[index]);
    }
    Rows rows;
    while (statement.executeStep()) {
      Row& row = rows.emplace_back();
      row.reserve(statement.getColumnCount());
      for (int index = 0; index < statement.getColumnCount(); ++index)
        row.push_back(value_in(statement.getColumn(index)));
    }
    return rows;
  }

  Result<> finish(const std::function<void(Transaction&)>& work) {
    work(*this);
    transaction_.commit();
    return {};
  }

 private:
  SQLite::Database& connection_;
  SQLite::Transaction transaction_;
  std::map<std::string, SQLite::Statement> prepared_;
};

void migrate_sqlite(SQLite::Database& connection, int version, bool is_spool) {
  if (version == latest_version) return;
  std::ignore = SqliteTransaction(connection, SQLite::TransactionBehavior::IMMEDIATE).finish([&](Transaction& sql) {
    for (const char* step : sqlite_migrations().subspan(version)) connection.exec(step);
    // What a spool holds is grouped when the database takes it.
    if (version < version_of_visits && !is_spool) group_past_events(sql);
    connection.exec(formatted("PRAGMA application_id = {}; PRAGMA user_version = {}", application_id, latest_version));
  });
}

class SqliteEngine final : public Engine {
 public:
  SqliteEngine(std::filesystem::path file, std::optional<SQLite::Database> writer, std::uintmax_t log_bytes = 0)
      : file_(std::move(file)), log_bytes_(log_bytes), writer_(std::move(writer)) {}

  Result<> transact(Access access, const std::function<void(Transaction&)>& work) override {
    return guarded(file_, [&] {
      if (access == Access::write && writer_) {
        const std::scoped_lock lock(writing_);
        Result<> done = SqliteTransaction(*writer_, SQLite::TransactionBehavior::IMMEDIATE).finish(work);
        give_back_space();
        return done;
      }
      // Each read has a connection of its own, so that it waits neither for the writer nor for a slow search.
      SQLite::Database reader = take_reader();
      Result<> done = SqliteTransaction(reader, SQLite::TransactionBehavior::DEFERRED).finish(work);
      keep_reader(std::move(reader));
      return done;
    });
  }

 private:
  /// Freed pages leave the file only at a checkpoint, which an idle database would never reach.
  void give_back_space() try {
    constexpr std::int64_t worthwhile_pages = 32;
    if (mono_now() < next_shrinking_) return;
    next_shrinking_ = mono_now() + std::chrono::milliseconds(900);
    const auto page_bytes = writer_->execAndGet("PRAGMA page_size").getInt64();
    const auto pages = writer_->execAndGet("PRAGMA page_count").getInt64();
    const bool oversized = std::cmp_greater(size_on_disk(file_), (pages + worthwhile_pages) * page_bytes) ||
                           size_on_disk(file_.string() + "-wal") > 2 * log_bytes_;
    if (oversized) writer_->exec("PRAGMA wal_checkpoint(TRUNCATE)");
  } catch (const SQLite::Exception& error) {
    log::debug("{} keeps its size for now: {}", file_.string(), error.what());
  }

  SQLite::Database take_reader() {
    std::unique_lock lock(idle_mutex_);
    if (idle_readers_.empty()) {
      lock.unlock();
      return open_reader(file_);
    }
    SQLite::Database reader = std::move(idle_readers_.back());
    idle_readers_.pop_back();
    return reader;
  }

  /// A new connection parses the whole schema, which costs far more than most reads.
  void keep_reader(SQLite::Database reader) {
    sqlite3_db_release_memory(reader.getHandle());
    const std::scoped_lock lock(idle_mutex_);
    if (idle_readers_.size() < max_idle_readers) idle_readers_.push_back(std::move(reader));
  }

  const std::filesystem::path file_;
  const std::uintmax_t log_bytes_;
  std::optional<SQLite::Database> writer_;
  MonoTime next_shrinking_;
  std::mutex writing_;
  std::mutex idle_mutex_;
  std::vector<SQLite::Database> idle_readers_;  // Closed before the writer, which then folds its log into the file.
};

std::filesystem::space_info space_for(const std::filesystem::path& file) {
  std::error_code ignored;
  return std::filesystem::space(unambiguous(file).parent_path(), ignored);
}

/// An older database keeps the pages that it frees, so a batch job's room would never come back to the recordings.
void make_shrinkable(SQLite::Database& connection, const std::filesystem::path& file) try {
  if (connection.execAndGet("PRAGMA auto_vacuum").getInt() != 0) return;
  if (space_for(file).available / 3 < size_on_disk(file)) return;
  log::info("{} is being rewritten once, so that it can give space back", file.string());
  connection.exec("PRAGMA auto_vacuum = FULL; VACUUM; PRAGMA wal_checkpoint(TRUNCATE)");
} catch (const SQLite::Exception& error) {
  log::warning("{} stays as it was: {}", file.string(), error.what());
}

}  // namespace

std::uintmax_t size_on_disk(const std::filesystem::path& file) {
  std::error_code error;
  const std::uintmax_t size = std::filesystem::file_size(file, error);
  return error ? 0 : size;
}

Result<std::unique_ptr<Engine>> open_sqlite(const std::filesystem::path& file) {
  // Only a connection that cannot write is sure to leave a refused database as it was.
  const auto version = sqlite_version(file);
  if (!version) return std::unexpected(version.error());
  if (*version == 0 && is_present(file)) {
    log::warning("{} is empty, so it starts afresh; if it should not be, restore a backup", file.string());
  }
  return guarded(file, [&]() -> Result<std::unique_ptr<Engine>> {
    SQLite::Database writer(unambiguous(file).string(), SQLite::OPEN_READWRITE | SQLite::OPEN_CREATE,
                            write_patience_ms);
    if (const auto made = make_private(file); !made) return std::unexpected(made.error());
    if (*version == 0) writer.exec("PRAGMA auto_vacuum = FULL");
    // The log's usual 4 MB would be much of a very small disk.
    constexpr std::uintmax_t page_bytes = 4096;
    const auto log_pages = std::clamp<std::uintmax_t>(space_for(file).capacity / 200 / page_bytes, 16, 1000);
    writer.exec(formatted(R"(PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON;
                             PRAGMA secure_delete = ON; PRAGMA wal_autocheckpoint = {}; PRAGMA journal_size_limit = {})",
                          log_pages, 2 * log_pages * page_bytes));
    migrate_sqlite(writer, *version, file.filename() != sqlite_name);
    make_shrinkable(writer, file);
    return std::make_unique<SqliteEngine>(file, std::move(writer), log_pages * page_bytes);
  });
}

std::unique_ptr<Engine> read_sqlite(const std::filesystem::path& file) {
  return std::make_unique<SqliteEngine>(file, std::nullopt);
}

Result<int> sqlite_version(const std::filesystem::path& file) {
  if (!is_present(file)) return 0;
  if (is_cut_off(file)) return damaged(file, "it is cut off, or is not a database");
  return guarded(file, [&]() -> Result<int> {
    SQLite::Database reader = open_reader(file);
    const int version = reader.execAndGet("PRAGMA user_version").getInt();
    const int tables = reader.execAndGet("SELECT count(*) FROM sqlite_schema").getInt();
    if (version == 0 && tables == 0) return 0;
    if (version < 1 || reader.execAndGet("PRAGMA application_id").getInt() != application_id) {
      return fail(Fault::invalid, "{} is another program's database; move it, or use another data folder",
                  file.string());
    }
    if (version > latest_version) return std::unexpected(newer_version(file.string(), version));
    return version;
  });
}

Result<> copy_sqlite(const std::filesystem::path& file, const std::filesystem::path& target) {
  return guarded(file, [&]() -> Result<> {
    const SQLite::Database reader = open_reader(file);
    SQLite::Statement copying(reader, "VACUUM INTO ?");
    copying.bind(1, unambiguous(target).string());
    copying.exec();
    return make_private(target);
  });
}

Result<> check_sqlite(const std::filesystem::path& file) {
  return guarded(file, [&]() -> Result<> {
    const auto verdict = open_reader(file).execAndGet("PRAGMA integrity_check(1)").getString();
    if (verdict != "ok") return damaged(file, verdict.substr(verdict.rfind('\n') + 1));
    return {};
  });
}

}  // namespace watchword::store
