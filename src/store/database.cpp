#include "store/database.hpp"

#include <mutex>

#include "base/log.hpp"
#include "base/text.hpp"
#include "base/url.hpp"
#include "store/alert_table.hpp"
#include "store/folder_lock.hpp"
#include "store/migrations.hpp"
#include "store/node_id.hpp"
#include "store/postgres.hpp"
#include "store/setting_table.hpp"
#include "store/spool.hpp"
#include "store/sqlite.hpp"

namespace watchword::store {
namespace {

const std::string known_database_key = "database";

Result<int> stored_version(const std::filesystem::path& folder, const std::string& url) {
  if (url.empty()) return sqlite_version(folder / sqlite_name);
  const auto version = postgres_engine(url, false)->run(Access::read, postgres_version);
  if (version && *version > latest_version) return std::unexpected(newer_version(hide_url_password(url), *version));
  return version;
}

std::unique_ptr<Engine> reading_engine(const std::filesystem::path& folder, const std::string& url) {
  return url.empty() ? read_sqlite(folder / sqlite_name) : postgres_engine(url, false);
}

}  // namespace

/// Passes transactions on, and remembers how the last one went.
struct Database::State final : Engine {
  Result<> transact(Access access, const std::function<void(Transaction&)>& work) override {
    Result<> result = inner->transact(access, work);
    // A database that a newer server has upgraded meanwhile is an outage: what waits for it must not be dropped.
    if (!result && local != nullptr && result.error().fault == Fault::invalid)
      result.error().fault = Fault::unavailable;
    const std::scoped_lock lock(mutex);
    problem = !result && result.error().fault == Fault::unavailable ? result.error().message : "";
    return result;
  }

  Result<> connect_postgres(const std::filesystem::path& folder, const std::string& url) {
    if (auto named = establish_node_id(folder).transform([&](std::string id) { node = std::move(id); }); !named) {
      return named;
    }
    inner = postgres_engine(url, true);
    const Result<> reached = inner->transact(Access::read, [](Transaction&) {});
    const bool down = !reached && reached.error().fault == Fault::unavailable;
    if (!reached && !(down && std::filesystem::exists(folder / Spool::file_name))) return reached;

    auto opened = Spool::open(folder);
    if (!opened) return std::unexpected(opened.error());
    spool = std::move(*opened);
    local = &spool->engine();
    const std::string name = sha256(hide_url_password(url));
    if (read_setting(spool->engine(), known_database_key) != name) {
      return reached.and_then([&] { return write_setting(spool->engine(), known_database_key, name); });
    }
    if (down) log::warning("starting without the database: {}", reached.error().message);
    return {};
  }

  Result<> connect_sqlite(const std::filesystem::path& folder) {
    return open_sqlite(folder / sqlite_name)
        .and_then([&](std::unique_ptr<Engine> opened) {
          inner = std::move(opened);
          return Spool::open_when_needed(folder);
        })
        .transform([&](std::unique_ptr<Spool> opened) { spool = std::move(opened); });
  }

  std::optional<FolderLock> folder_lock;  // First, so that it is released last.
  std::unique_ptr<Engine> inner;
  std::unique_ptr<Spool> spool;
  Engine* local = nullptr;
  std::string node;
  std::mutex mutex;
  std::string problem;
};

Database::Database(std::unique_ptr<State> state) : state_(std::move(state)) {}

Database::~Database() = default;

Result<std::unique_ptr<Database>> Database::open(const std::filesystem::path& folder, const std::string& url) {
  auto state = std::make_unique<State>();
  return FolderLock::acquire(folder)
      .and_then([&](FolderLock lock) {
        state->folder_lock = std::move(lock);
        return url.empty() ? state->connect_sqlite(folder) : state->connect_postgres(folder, url);
      })
      .transform([&] { return std::unique_ptr<Database>(new Database(std::move(state))); });
}

Result<std::unique_ptr<Database>> Database::inspect(const std::filesystem::path& folder, const std::string& url) {
  return stored_version(folder, url).transform([&](int version) {
    auto state = std::make_unique<State>();
    state->inner = reading_engine(folder, url);
    if (!url.empty()) state->node = read_node_id(folder);
    return std::unique_ptr<Database>(version == latest_version ? new Database(std::move(state)) : nullptr);
  });
}

Result<std::unique_ptr<Database>> Database::visit(const std::filesystem::path& folder, const std::string& url) {
  if (url.empty() && sqlite_version(folder / sqlite_name) != latest_version) return open(folder);
  auto state = std::make_unique<State>();
  auto engine = url.empty() ? open_sqlite(folder / sqlite_name) : postgres_engine(url, true);
  if (!engine) return std::unexpected(engine.error());
  state->inner = std::move(*engine);
  // A server that starts during an outage goes by the spool's copy of the settings.
  if (!url.empty() && std::filesystem::exists(folder / Spool::file_name)) {
    state->spool = Spool::open(folder).value_or(nullptr);
    if (state->spool) state->local = &state->spool->engine();
  }
  return std::unique_ptr<Database>(new Database(std::move(state)));
}

Result<std::string> Database::check(const std::filesystem::path& folder, const std::string& url) {
  const std::string name = url.empty() ? (folder / sqlite_name).string() : hide_url_password(url);
  const auto version = stored_version(folder, url);
  if (!version) return std::unexpected(version.error());
  const auto spool = folder / Spool::file_name;
  const Result<> sound =
      sqlite_version(spool).and_then([&](int found) { return found == 0 ? Result<>() : check_sqlite(spool); });
  if (!sound) return std::unexpected(sound.error());
  if (*version == 0) return name + ": not created yet";
  return (url.empty() ? check_sqlite(folder / sqlite_name) : Result<>()).and_then([&] {
    return reading_engine(folder, url)->run(Access::survey, [&](Transaction& sql) {
      return formatted("{}: sound, version {}, {} events", name, *version,
                       sql.value("SELECT count(*) FROM events").integer());
    });
  });
}

std::string Database::problem() const {
  const std::scoped_lock lock(state_->mutex);
  return state_->problem;
}

Spool* Database::spool() const { return state_->spool.get(); }

Engine* Database::local_engine() const { return state_->local; }

const std::string& Database::node() const { return state_->node; }

Engine& Database::engine() const { return *state_; }

Engine& Database::unwatched_engine() const { return *state_->inner; }

}  // namespace watchword::store
