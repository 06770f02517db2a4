#include "store/backup.hpp"

#include "store/copy.hpp"
#include "store/database.hpp"
#include "store/folder_lock.hpp"
#include "store/sqlite.hpp"

namespace watchword::store {
namespace {

Result<> require_database(const std::filesystem::path& file, std::string_view advice) {
  return sqlite_version(file).and_then([&](int version) -> Result<> {
    if (version == 0) return fail(Fault::not_found, "there is no database at {}; {}", file.string(), advice);
    return {};
  });
}

}  // namespace

Result<> back_up(const std::filesystem::path& data, const std::string& url, const std::filesystem::path& backup) {
  const auto target = backup / sqlite_name;
  if (!url.empty()) return copy_from_postgres(url, target);
  return require_database(data / sqlite_name, "name its folder with --data").and_then([&] {
    return copy_sqlite(data / sqlite_name, target);
  });
}

Result<> restore(const std::filesystem::path& data, const std::string& url, const std::filesystem::path& backup,
                 const std::filesystem::path& aside) try {
  const auto saved = backup / sqlite_name;
  const auto lock = require_database(saved, "name a folder that `watchword backup` wrote")
                        .and_then([&] { return check_sqlite(saved); })
                        .and_then([&] { return FolderLock::acquire(data); });
  if (!lock) return std::unexpected(lock.error());
  // A copy is worked on, since opening an older backup upgrades it.
  const auto draft = data / "restoring";
  remove_all(draft);
  create_directory(draft);
  Result<> done = copy_sqlite(saved, draft / sqlite_name);
  if (done && !url.empty()) done = copy_to_postgres(draft, url).transform([](const auto&) {});
  if (done && url.empty()) {
    for (const char* suffix : {"-shm", "-wal", ""}) {
      const std::string name = std::string(sqlite_name) + suffix;
      if (!exists(data / name)) continue;
      create_directories(aside);
      rename(data / name, aside / name);
    }
    rename(draft / sqlite_name, data / sqlite_name);
  }
  remove_all(draft);
  return done;
} catch (const std::filesystem::filesystem_error& error) {
  return fail(Fault::unavailable, "{}", error.what());
}

}  // namespace watchword::store
