#include "app/saved_changes.hpp"
#include "app/setup.hpp"
#include "base/format.hpp"
#include "store/database.hpp"

namespace watchword::app {

Result<> copy_database(const Options& options) {
  const auto configuration = read_configuration(options);
  if (!configuration) return std::unexpected(configuration.error());
  const config::Server settings = server_settings(*configuration, options);
  const std::string& url = options.inputs.empty() ? settings.database : options.inputs.front();
  if (!url.starts_with("postgres")) {
    return fail(
        Fault::invalid,
        "name the PostgreSQL database, as postgresql://user@host/name, here or under `database` in the configuration");
  }
  // Passwords that an earlier version left readable would reach PostgreSQL's log and backups.
  if (std::error_code absent; std::filesystem::exists(settings.data / "watchword.db", absent)) {
    const Result<> encrypted = store::Database::open(settings.data).and_then([&](const auto& database) {
      return SavedChanges(*database, settings).encrypt_stored();
    });
    if (!encrypted) return encrypted;
  }
  return store::copy_to_postgres(settings.data, url).transform([](const auto& copied) {
    for (const auto& [table, rows] : copied) print_line("{}: {} rows", table, rows);
  });
}

}  // namespace watchword::app
