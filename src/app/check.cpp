#include "app/setup.hpp"
#include "archive/audit.hpp"
#include "base/format.hpp"
#include "base/log.hpp"
#include "store/database.hpp"

namespace watchword::app {
namespace {

Result<archive::Audit> audit_recordings(const Options& options, const config::Server& settings) {
  const archive::Layout layout(settings.data);
  const auto depth = options.deep ? archive::Depth::checksums : archive::Depth::index;
  if (!options.repair) {
    return store::Database::inspect(settings.data, settings.database).and_then([&](const auto& database) {
      return archive::audit(layout, database.get(), depth);
    });
  }
  return store::Database::open(settings.data, settings.database).and_then([&](const auto& database) {
    return archive::rebuild_index(layout, *database, depth);
  });
}

Result<> report(const archive::Audit& audit, bool repaired) {
  using Kind = archive::Audit::Finding::Kind;
  constexpr std::array faults{"is listed, and its file is missing", "is not listed", "differs from its listing",
                              "is damaged"};
  for (const auto& [kind, recording, file] : audit.findings) {
    print_line("Recording: {} {}{}", file.string(), faults.at(std::to_underlying(kind)),
               repaired && kind != Kind::damaged ? "; repaired" : "");
  }
  print_line("Recordings: {} files of {:.1f} MB; {} still open or waiting for the server; {} other files, left alone",
             audit.files, static_cast<double>(audit.bytes) / 1e6, audit.unfiled, audit.foreign);
  const auto damaged = std::ranges::count(audit.findings, Kind::damaged, &archive::Audit::Finding::kind);
  if (!repaired && damaged < std::ssize(audit.findings)) {
    return fail(Fault::invalid, "the index and the files disagree; stop the server and run `watchword check --repair`");
  }
  if (damaged > 0)
    return fail(Fault::invalid, "{} recordings are damaged; restore them from a backup, or delete them and repair",
                damaged);
  return {};
}

}  // namespace

Result<> check(const Options& options) {
  const auto configuration = read_configuration(options);
  if (!configuration) return std::unexpected(configuration.error());
  for (const std::string& warning : configuration->warnings()) log::warning("{}", warning);
  print_line("Configuration: valid; cameras: {}", configuration->cameras().size());
  if (auto usable = use_accelerators(configuration->server()); !usable) return usable;

  const infer::ModelStore models = model_store(options);
  for (const std::string& name : models_named(*configuration)) {
    if (auto known = check_model_name(models, name); !known) return known;
    print_line("Model: {}", name);
  }
  const config::Server settings = server_settings(*configuration, options);
  return store::Database::check(settings.data, settings.database)
      .and_then([&](const std::string& found) {
        print_line("Database: {}", found);
        return audit_recordings(options, settings);
      })
      .and_then([&](const archive::Audit& audit) { return report(audit, options.repair); });
}

}  // namespace watchword::app
