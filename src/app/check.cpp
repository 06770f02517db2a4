#include "app/setup.hpp"
#include "archive/storage/audit.hpp"
#include "archive/storage/manager.hpp"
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

std::string outcome_of(const archive::Audit::Finding& finding) {
  if (finding.kind != archive::Audit::Finding::Kind::damaged) return "; repaired";
  if (!finding.saved) return "; it cannot be repaired: " + finding.saved.error().message;
  return formatted("; {:.1f} s of it are saved, and the file is kept as {}.damaged", to_seconds(*finding.saved),
                   finding.file.filename().string());
}

Result<> report(const archive::Audit& audit, bool repaired) {
  using Finding = archive::Audit::Finding;
  constexpr std::array faults{"is listed, and its file is missing", "is not listed", "differs from its listing",
                              "is damaged"};
  for (const Finding& finding : audit.findings) {
    print_line("Recording: {} {}{}", finding.file.string(), faults.at(std::to_underlying(finding.kind)),
               repaired ? outcome_of(finding) : "");
  }
  for (const store::Star& star : audit.lost_stars) {
    print_line("Star: camera \"{}\" from {} to {} is not in the database{}", star.camera,
               format_rfc3339(star.range.from), format_rfc3339(star.range.to), repaired ? "; restored" : "");
  }
  print_line("Recordings: {} files of {:.1f} MB; {} still open or waiting for the server; {} other files, left alone",
             audit.files, static_cast<double>(audit.bytes) / 1e6, audit.unfiled, audit.foreign);
  if (repaired) {
    const auto left = std::ranges::count_if(audit.findings, [](const Finding& finding) { return !finding.saved; });
    if (left == 0) return {};
    return fail(Fault::invalid, "{} damaged recordings cannot be repaired; restore them from a backup", left);
  }
  if (const auto damaged = std::ranges::count(audit.findings, Finding::Kind::damaged, &Finding::kind); damaged > 0) {
    return fail(Fault::invalid,
                "{} recordings are damaged; restore them from a backup, or stop the server and run `watchword check "
                "--deep --repair`, which saves what it can",
                damaged);
  }
  if (audit.findings.empty() && audit.lost_stars.empty()) return {};
  return fail(Fault::invalid, "the index and the files disagree; stop the server and run `watchword check --repair`");
}

void print_limit(const config::Configuration& configuration, const config::Server& settings, std::uint64_t footage) {
  archive::Limits limits{settings.storage};
  for (const config::Camera& camera : configuration.cameras()) limits.cameras[camera.id] = camera.recording;
  print_line("Storage: {}", describe_limit(foresee_room(archive::Layout(settings.data), limits, footage)));
}

}  // namespace

Result<> check(const Options& options) {
  const auto configuration = read_configuration(options);
  if (!configuration) return std::unexpected(configuration.error());
  for (const std::string& warning : configuration->warnings()) log::warning("{}", warning);
  if (auto usable = use_accelerators(configuration->server()); !usable) return usable;

  const infer::ModelStore models = model_store(options);
  for (const std::string& name : models_named(*configuration)) {
    if (auto known = check_model_name(models, name); !known) return known;
    print_line("Model: {}", name);
  }
  if (auto named = check_names(models, *configuration); !named) return named;
  print_line("Configuration: valid; cameras: {}", configuration->cameras().size());
  const config::Server settings = server_settings(*configuration, options);
  return store::Database::check(settings.data, settings.database)
      .and_then([&](const std::string& found) {
        print_line("Database: {}", found);
        return audit_recordings(options, settings);
      })
      .and_then([&](const archive::Audit& audit) {
        print_limit(*configuration, settings, audit.bytes);
        return report(audit, options.repair);
      });
}

}  // namespace watchword::app
