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
  return store::copy_to_postgres(settings.data, url).transform([](const auto& copied) {
    for (const auto& [table, rows] : copied) print_line("{}: {} rows", table, rows);
  });
}

}  // namespace watchword::app
