// The only file that includes libpqxx, which is slow to compile.
#include "store/postgres.hpp"

#include <pqxx/pqxx>

#include "base/environment.hpp"
#include "base/text.hpp"
#include "base/url.hpp"
#include "store/migrations.hpp"
#include "store/socket_watch.hpp"
#include "store/visit_table.hpp"

namespace watchword::store {
namespace {

constexpr std::chrono::seconds answer_patience(8);

/// A slow server is slow to connect to as well, so those past this number are kept while they are in use now and then.
constexpr std::size_t lasting_connections = 4;
constexpr std::chrono::seconds spare_connection_life(10);

/// Type numbers from the pg_type catalogue, which never change.
enum TypeNumber { bytea = 17, int8 = 20, int4 = 23, float8 = 701, numeric = 1700 };

/// PostgreSQL refuses text that SQLite would take. Such text names nothing that is stored, so any stand-in will do.
std::string storable(const std::string& text) {
  return is_utf8(text) && !text.contains('\0') ? text : percent_encode(text);
}

std::optional<std::string> spelled(const Value& value) {
  const auto spell = []<class Type>(const Type& held) -> std::optional<std::string> {
    if constexpr (std::is_same_v<Type, std::monostate>) {
      return std::nullopt;
    } else if constexpr (std::is_same_v<Type, Blob>) {
      return pqxx::to_string(pqxx::binary_cast(held.bytes));
    } else if constexpr (std::is_same_v<Type, std::string>) {
      return storable(held);
    } else {
      return formatted("{}", held);
    }
  };
  return std::visit(spell, value.held());
}

Value value_in(const pqxx::field_ref& field) {
  if (field.is_null()) return {};
  switch (field.type()) {
    case int8:
    case int4:
    case numeric:
      return field.as<std::int64_t>();
    case float8:
      return field.as<double>();
    case bytea: {
      const auto bytes = field.as<pqxx::bytes>();
      return Blob{{reinterpret_cast<const char*>(bytes.data()), bytes.size()}};
    }
    default:
      return std::string(field.view());
  }
}

struct PostgresTransaction final : Transaction {
  explicit PostgresTransaction(pqxx::connection& connection) : work(connection) {}

  Rows run(const std::string& sql, const Row& parameters) override {
    pqxx::params given;
    for (const Value& value : parameters) {
      auto text = spelled(value);
      text ? given.append(std::move(*text)) : given.append();
    }
    Rows rows;
    for (const pqxx::result found = parameters.empty() ? work.exec(sql) : work.exec(sql, given);
         const auto row : found) {
      Row& values = rows.emplace_back();
      values.reserve(row.size());
      for (const auto field : row) values.push_back(value_in(field));
    }
    return rows;
  }

  void walk_indexes() override {
    work.exec("SET LOCAL enable_sort = off; SET LOCAL enable_incremental_sort = off; SET LOCAL enable_seqscan = off");
  }

  std::string skip_locked() const override { return " FOR UPDATE SKIP LOCKED"; }

  UtcTime now() override { return value("SELECT (extract(epoch FROM clock_timestamp()) * 1000)::bigint").time(); }

  pqxx::work work;
};

void migrate_postgres(Transaction& transaction, const std::string& name) {
  // Servers that start together take turns.
  transaction.run("SELECT pg_advisory_xact_lock(1465336898)");
  const int version = postgres_version(transaction);
  if (version > latest_version) throw Refused(newer_version(name, version));
  if (version == latest_version) return;
  if (const auto encoding = transaction.value("SHOW server_encoding").text();
      encoding != "UTF8" && encoding != "SQL_ASCII") {
    throw Refused({Fault::invalid, formatted("{} is encoded as {}; create one with createdb -E UTF8", name, encoding)});
  }
  try {
    for (const char* step : postgres_migrations().subspan(version)) transaction.run(step);
  } catch (const pqxx::sql_error& error) {
    if (error.sqlstate() != "42P07") throw;
    throw Refused({Fault::invalid, name + " holds another program's tables; give Watchword a database of its own"});
  }
  if (version < version_of_visits) {
    transaction.run("SET LOCAL idle_in_transaction_session_timeout = 0");
    group_past_events(transaction);
    transaction.run(
        "SELECT setval(pg_get_serial_sequence('visits', 'id'), coalesce(max(id), 0) + 1, false) FROM visits");
  }
  transaction.run("UPDATE watchword_schema SET version = $1", {latest_version});
}

class PostgresEngine final : public Engine {
 public:
  PostgresEngine(std::string url, bool migrates) : url_(std::move(url)), migrates_(migrates) {}

  Result<> transact(Access access, const std::function<void(Transaction&)>& steps) override try {
    const auto deadline = [&] { return access == Access::survey ? MonoTime::max() : mono_now() + answer_patience; };
    const auto work = [&](Transaction& sql) {
      if (access == Access::survey) sql.run("SET LOCAL idle_in_transaction_session_timeout = 0");
      steps(sql);
    };
    if (auto idle = take_idle()) {
      const MonoTime due = deadline();
      try {
        return use(std::move(idle), due, work);
      } catch (const pqxx::failure& error) {
        // A restart of the server kills the idle connections, which says nothing of how it is now.
        if (mono_now() > due ||
            !(error.poisons_connection() || error.sqlstate().starts_with("57") || error.sqlstate() == "25P03"))
          throw;
        drop_idle();
      }
    }
    auto fresh = connect();
    return use(std::move(fresh), deadline(), work);
  } catch (const Refused& refused) {
    return std::unexpected(refused.error);
  } catch (const pqxx::failure& error) {
    drop_idle();
    // All else, a missing privilege too, is something that an administrator can mend.
    const bool bad_data = error.sqlstate().starts_with("22") || error.sqlstate().starts_with("23");
    const std::string_view message = error.what();
    return fail(bad_data ? Fault::internal : Fault::unavailable, "{}: {}", name_,
                hide_passwords(trim(message.substr(0, message.find('\n')))));
  }

 private:
  using Connection = std::unique_ptr<pqxx::connection>;

  Connection connect() {
    std::map<std::string, std::string> options{{"client_encoding", "UTF8"}, {"fallback_application_name", "watchword"}};
    if (!url_.contains("connect_timeout=") && environment_variable("PGCONNECT_TIMEOUT").empty())
      options["connect_timeout"] = "3";
    auto connection = std::make_unique<pqxx::connection>(url_, options);
    connection->set_notice_handler([](pqxx::zview) {});
    // A migration may take long.
    const SocketWatch::Guard guard(watch_, connection->sock(),
                                   migrated_ ? mono_now() + answer_patience : MonoTime::max());
    PostgresTransaction transaction(*connection);
    // Compiling a plan takes longer than any of our statements runs. A node that freezes must let go of its locks
    // before its lease runs out.
    transaction.run("SET jit = off; SET idle_in_transaction_session_timeout = '4s'", {});
    if (migrates_) migrate_postgres(transaction, name_);
    transaction.work.commit();
    migrated_ = true;
    return connection;
  }

  Result<> use(Connection connection, MonoTime deadline, const std::function<void(Transaction&)>& work) {
    {
      const SocketWatch::Guard guard(watch_, connection->sock(), deadline);
      PostgresTransaction transaction(*connection);
      work(transaction);
      transaction.work.commit();
    }
    Connection unused;  // Closed after the lock is released.
    const std::scoped_lock lock(mutex_);
    idle_.emplace_back(std::move(connection), mono_now());
    if (idle_.size() > lasting_connections && mono_now() - idle_.front().second > spare_connection_life) {
      unused = std::move(idle_.front().first);
      idle_.erase(idle_.begin());
    }
    return {};
  }

  Connection take_idle() {
    const std::scoped_lock lock(mutex_);
    if (idle_.empty()) return nullptr;
    Connection connection = std::move(idle_.back().first);
    idle_.pop_back();
    return connection;
  }

  void drop_idle() {
    while (take_idle()) {
    }
  }

  const std::string url_;
  const std::string name_ = hide_url_password(url_);
  const bool migrates_;
  std::atomic<bool> migrated_ = false;
  SocketWatch watch_;
  std::mutex mutex_;
  std::vector<std::pair<Connection, MonoTime>> idle_;  ///< Each with its last use, oldest first.
};

}  // namespace

std::unique_ptr<Engine> postgres_engine(const std::string& url, bool migrates) {
  return std::make_unique<PostgresEngine>(url, migrates);
}

int postgres_version(Transaction& transaction) {
  if (transaction.value("SELECT to_regclass('watchword_schema')").is_null()) return 0;
  return static_cast<int>(transaction.value("SELECT version FROM watchword_schema").integer());
}

void load_postgres(Transaction& transaction, const std::string& table, const std::string& columns, const Rows& rows) {
  auto stream = pqxx::stream_to::raw_table(dynamic_cast<PostgresTransaction&>(transaction).work, table, columns);
  std::vector<std::optional<std::string>> texts;
  for (const Row& row : rows) {
    texts.clear();
    std::ranges::transform(row, std::back_inserter(texts), spelled);
    stream.write_row(texts);
  }
  stream.complete();
}

}  // namespace watchword::store
