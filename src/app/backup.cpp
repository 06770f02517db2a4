// The commands `backup` and `restore`.
#include "store/backup.hpp"

#include <fcntl.h>

#include "app/setup.hpp"
#include "archive/format/file.hpp"
#include "archive/storage/audit.hpp"
#include "base/format.hpp"

namespace watchword::app {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view saved_key = "secrets.key";
constexpr std::string_view saved_configuration = "watchword.yml";

void copy_private(const fs::path& from, const fs::path& to) {
  copy_file(from, to);
  permissions(to, fs::perms::owner_read | fs::perms::owner_write);
}

/// The folder gets its name only once it is whole.
Result<> write_backup(const Options& options, const config::Server& settings, const fs::path& folder) {
  if (exists(folder)) return fail(Fault::conflict, "{} is there already; name a new folder", folder.string());
  const fs::path draft = folder.string() + ".part";
  if (!create_directory(draft))
    return fail(Fault::conflict, "{} is left from a backup that was cut off; delete it", draft.string());
  permissions(draft, fs::perms::owner_all);
  const Result<> written = store::back_up(settings.data, settings.database, draft).and_then([&] {
    return archive::on_disk([&] {
      if (const std::string file = configuration_file(options); !file.empty())
        copy_private(file, draft / saved_configuration);
      // One that the user has put elsewhere is meant to be apart from the database.
      if (settings.key_file.empty() && exists(settings.data / saved_key))
        copy_private(settings.data / saved_key, draft / saved_key);
      for (const auto& file : fs::directory_iterator(draft)) archive::File(file, O_RDONLY).sync();
      rename(draft, folder);
      archive::sync_folder(folder.parent_path());
    });
  });
  if (!written) remove_all(draft);
  return written;
}

void restore_key(const config::Server& settings, const fs::path& folder, const fs::path& aside) {
  const fs::path key = settings.data / saved_key;
  if (!settings.key_file.empty() || !exists(folder / saved_key)) return;
  if (exists(key)) {
    create_directories(aside);
    rename(key, aside / saved_key);
  }
  copy_private(folder / saved_key, key);
}

/// Footage has come and gone since the backup.
void list_footage(const config::Server& settings) {
  const archive::Layout layout(settings.data);
  const auto listed = store::Database::open(settings.data, settings.database).and_then([&](const auto& database) {
    return exists(layout.root()) ? archive::rebuild_index(layout, *database, archive::Depth::index)
                                 : fail(Fault::not_found, "{} is not there", layout.root().string());
  });
  if (listed) return print_line("Recordings: {} files are listed", listed->files);
  print_line("Recordings: {}. Once the footage is in place, run `watchword check --repair`.", listed.error().message);
}

Result<> with_folder(const Options& options,
                     const std::function<Result<>(const config::Server&, const fs::path&)>& work) {
  return read_configuration(options).and_then([&](const config::Configuration& configuration) {
    const auto run = [&] {
      const fs::path typed = (fs::absolute(options.inputs.front()) / "").lexically_normal();
      return work(server_settings(configuration, options), typed.parent_path());
    };
    return archive::on_disk(run).and_then(std::identity());
  });
}

}  // namespace

Result<> back_up(const Options& options) {
  return with_folder(options, [&](const config::Server& settings, const fs::path& folder) {
    return write_backup(options, settings, folder).transform([&] {
      print_line("Backup: {} holds the database and the settings, with their passwords. It holds no footage.",
                 folder.string());
    });
  });
}

Result<> restore(const Options& options) {
  return with_folder(options, [&](const config::Server& settings, const fs::path& folder) {
    const fs::path aside = settings.data / formatted("before-restore-{}", to_epoch_ms(utc_now()));
    return store::restore(settings.data, settings.database, folder, aside).transform([&] {
      restore_key(settings, folder, aside);
      print_line("Database: restored{}", exists(aside) ? formatted("; what was there is in {}", aside.string()) : "");
      list_footage(settings);
      if (configuration_file(options).empty() && exists(folder / saved_configuration))
        print_line("Configuration: copy {} to where the server runs", (folder / saved_configuration).string());
    });
  });
}

}  // namespace watchword::app
