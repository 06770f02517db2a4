#include "store/setting_table.hpp"

#include "store/database.hpp"

namespace watchword::store {
namespace {

const std::string revision_key = "revision";

std::string select_setting(Transaction& sql, const std::string& key) {
  return sql.value("SELECT value FROM settings WHERE key = $1", {key}).text();
}

void upsert_setting(Transaction& sql, const std::string& key, const std::string& value) {
  sql.run("INSERT INTO settings (key, value) VALUES ($1, $2) ON CONFLICT (key) DO UPDATE SET value = $2", {key, value});
}

}  // namespace

Result<std::string> read_setting(Engine& engine, const std::string& key) {
  return engine.run(Access::read, [&](Transaction& sql) { return select_setting(sql, key); });
}

Result<> write_setting(Engine& engine, const std::string& key, const std::string& value) {
  return engine.run(Access::write, [&](Transaction& sql) { upsert_setting(sql, key, value); });
}

Result<std::string> Database::setting(const std::string& key) const {
  const auto value = read_setting(engine(), key);
  if (local_engine() == nullptr) return value;
  const auto copy = read_setting(*local_engine(), key);
  if (value && copy != *value) std::ignore = write_setting(*local_engine(), key, *value);
  return value ? value : copy;
}

Result<std::string> Database::update_setting(const std::string& key, const EditSetting& edit) {
  auto updated = engine().run(Access::write, [&](Transaction& sql) {
    // The lock on this row makes writers take turns.
    sql.run(R"(INSERT INTO settings (key, value) VALUES ($1, '1')
               ON CONFLICT (key) DO UPDATE SET value = CAST(CAST(settings.value AS bigint) + 1 AS text))",
            {revision_key});
    Result<std::string> value = edit(select_setting(sql, key));
    if (!value) throw Refused(value.error());
    upsert_setting(sql, key, *value);
    return *value;
  });
  if (updated && local_engine() != nullptr) std::ignore = write_setting(*local_engine(), key, *updated);
  return updated;
}

std::string Database::local_setting(const std::string& key) const {
  return local_engine() == nullptr ? "" : read_setting(*local_engine(), "local " + key).value_or("");
}

void Database::set_local_setting(const std::string& key, const std::string& value) {
  if (local_engine() != nullptr) std::ignore = write_setting(*local_engine(), "local " + key, value);
}

Result<std::string> Database::settings_revision() const { return read_setting(unwatched_engine(), revision_key); }

}  // namespace watchword::store
