#include "store/database.hpp"

#include <SQLiteCpp/Database.h>
#include <SQLiteCpp/Statement.h>
#include <sqlite3.h>

#include <mutex>

#include "base/format.hpp"
#include "store/event_table.hpp"
#include "store/folder_lock.hpp"
#include "store/migrations.hpp"

namespace watchword::store {
namespace {

// A write gives up soon, so that a lock held by another program cannot hold up a shutdown.
constexpr int write_patience_ms = 250;
constexpr int read_patience_ms = 1000;

/// Absolute, so that SQLite cannot take a folder named "file:" for a URI.
std::filesystem::path database_file(const std::filesystem::path& folder) {
  std::error_code ignored;
  return std::filesystem::absolute(folder / "watchword.db", ignored).lexically_normal();
}

/// Each read has a connection of its own, so that it waits neither for the writer nor for a slow search.
SQLite::Database open_reader(const std::filesystem::path& file) {
  return {file.string(), SQLite::OPEN_READONLY, read_patience_ms};
}

std::unexpected<Error> damaged(const std::filesystem::path& file, std::string_view cause) {
  return fail(Fault::internal, "{} is damaged ({}); restore a backup, or move it away to start afresh", file.string(),
              cause);
}

/// Turns SQLite's exceptions into errors. Fault::unavailable marks those that may pass.
template <class Work>
std::invoke_result_t<Work> guarded(const std::filesystem::path& file, Work work) {
  try {
    return work();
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
      default:
        return fail(Fault::internal, "{}: {}", file.string(), error.what());
    }
  }
}

bool is_present(const std::filesystem::path& file) {
  std::error_code error;
  return std::filesystem::exists(file, error) || error;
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

}  // namespace

struct Database::State {
  FolderLock lock;  // First, so that it is released last.
  std::filesystem::path file;
  SQLite::Database writer;
  std::mutex writing{};
};

Database::Database(std::unique_ptr<State> state) : state_(std::move(state)) {}

Database::~Database() = default;

Result<std::unique_ptr<Database>> Database::open(const std::filesystem::path& folder) {
  auto lock = FolderLock::acquire(folder);
  if (!lock) return std::unexpected(lock.error());
  const auto file = database_file(folder);
  return guarded(file, [&]() -> Result<std::unique_ptr<Database>> {
    // Only a connection that cannot write is sure to leave a refused database as it was.
    Result<int> version = 0;
    if (is_present(file)) {
      SQLite::Database reader = open_reader(file);
      version = read_version(reader);
    }
    if (!version) return std::unexpected(version.error());

    SQLite::Database writer(file.string(), SQLite::OPEN_READWRITE | SQLite::OPEN_CREATE, write_patience_ms);
    if (const auto made = make_private(file); !made) return std::unexpected(made.error());
    writer.exec(R"(PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON;
                   PRAGMA secure_delete = ON; PRAGMA journal_size_limit = 16777216)");
    migrate(writer, *version);
    return std::unique_ptr<Database>(new Database(std::make_unique<State>(std::move(*lock), file, std::move(writer))));
  });
}

Result<std::string> Database::check(const std::filesystem::path& folder) {
  const auto file = database_file(folder);
  if (!is_present(file)) return formatted("{}: not created yet", file.string());
  return guarded(file, [&]() -> Result<std::string> {
    SQLite::Database reader = open_reader(file);
    const auto version = read_version(reader);
    if (!version) return std::unexpected(version.error());
    if (*version == 0) return formatted("{}: empty", file.string());
    if (const auto verdict = reader.execAndGet("PRAGMA integrity_check(1)").getString(); verdict != "ok") {
      return damaged(file, verdict.substr(verdict.rfind('\n') + 1));
    }
    return formatted("{}: sound, version {}, {} events", file.string(), *version,
                     reader.execAndGet("SELECT count(*) FROM events").getInt64());
  });
}

Result<> Database::add_events(std::span<Event> events) {
  const std::scoped_lock lock(state_->writing);
  return guarded(state_->file, [&]() -> Result<> {
    insert_events(state_->writer, events);
    return {};
  });
}

Result<EventPage> Database::find_events(const EventQuery& query) const {
  return guarded(state_->file, [&] { return select_events(open_reader(state_->file), query); });
}

Result<std::string> Database::thumbnail(std::int64_t event_id) const {
  return guarded(state_->file, [&]() -> Result<std::string> {
    const SQLite::Database reader = open_reader(state_->file);
    SQLite::Statement row(reader, "SELECT jpeg FROM thumbnails WHERE event = ?");
    row.bind(1, event_id);
    if (!row.executeStep()) return fail(Fault::not_found, "there is no thumbnail for event {}", event_id);
    return row.getColumn(0).getString();
  });
}

Result<std::string> Database::setting(const std::string& key) const {
  return guarded(state_->file, [&]() -> Result<std::string> {
    const SQLite::Database reader = open_reader(state_->file);
    SQLite::Statement row(reader, "SELECT value FROM settings WHERE key = ?");
    row.bind(1, key);
    return row.executeStep() ? row.getColumn(0).getString() : std::string();
  });
}

Result<> Database::set_setting(const std::string& key, const std::string& value) {
  const std::scoped_lock lock(state_->writing);
  return guarded(state_->file, [&]() -> Result<> {
    SQLite::Statement row(state_->writer, "INSERT OR REPLACE INTO settings (key, value) VALUES (?, ?)");
    row.bind(1, key);
    row.bind(2, value);
    row.exec();
    return {};
  });
}

}  // namespace watchword::store
