#include "store/folder_lock.hpp"

#include <sys/file.h>
#include <sys/stat.h>

#include <cerrno>

namespace watchword::store {

Result<FolderLock> FolderLock::acquire(const std::filesystem::path& folder) {
  const auto unusable = [&](const std::string& cause) {
    return fail(Fault::unavailable, "cannot use the data folder {}: {}; choose another with --data", folder.string(),
                cause);
  };
  std::error_code error;
  // A folder that is already there may be a shared one, such as ".", so its permissions are its owner's business.
  if (std::filesystem::create_directories(folder, error)) {
    std::filesystem::permissions(folder, std::filesystem::perms::owner_all, error);
  }
  if (error) return unusable(error.message());

  FolderLock lock;
  lock.file_.reset(std::fopen((folder / "watchword.lock").c_str(), "ae"));
  if (!lock.file_) return unusable(std::generic_category().message(errno));
  if (flock(fileno(lock.file_.get()), LOCK_EX | LOCK_NB) != 0) {
    return unusable(errno == EWOULDBLOCK ? "another Watchword server is using it"
                                         : std::generic_category().message(errno));
  }
  fchmod(fileno(lock.file_.get()), S_IRUSR | S_IWUSR);
  return lock;
}

}  // namespace watchword::store
