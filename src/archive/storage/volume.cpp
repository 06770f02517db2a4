#include "archive/storage/volume.hpp"

#include <fcntl.h>
#include <mntent.h>

#include <random>
#include <sstream>

namespace watchword::archive {
namespace {

std::string new_volume_id() { return formatted("{:08x}", std::random_device()()); }

bool is_mount_point(const std::filesystem::path& folder) {
  const std::filesystem::path real = canonical(folder);
  const std::unique_ptr<FILE, int (*)(FILE*)> mounts(setmntent("/proc/self/mounts", "re"), endmntent);
  std::array<char, 8192> text{};
  for (mntent entry{}; mounts && getmntent_r(mounts.get(), &entry, text.data(), text.size()) != nullptr;) {
    if (real == entry.mnt_dir) return true;
  }
  return false;
}

}  // namespace

Volume::Volume(Layout layout, bool has_rows) : layout_(std::move(layout)), has_rows_(has_rows) {
  std::string kind;
  std::istringstream(on_disk([&] { return read_note(layout_.volume_note()); }).value_or("")) >> id_ >> kind;
  known_ = !kind.empty();
  apart_ = kind == "apart";
  if (!known_) id_ = new_volume_id();
}

bool Volume::is_marked() const { return exists(marker()); }

Result<> Volume::verify() const {
  const std::filesystem::path& root = layout_.root();
  return on_disk([&]() -> Result<> {
           if (is_marked()) return {};
           if (is_symlink(root) && !exists(root)) {
             return fail(Fault::unavailable,
                         "{} is a link to {}, which is not there; mount that disk, or mend the link", root.string(),
                         read_symlink(root).string());
           }
           if (known_ ? !apart_ : !has_rows_ || !exists(root) || !layout_.cameras().empty()) return {};
           return fail(Fault::unavailable,
                       "the disk or share that has the recordings is not mounted at {}; mount it or, to record into "
                       "what is there, create the empty file {}",
                       root.string(), marker().string());
         })
      .and_then(std::identity());
}

Result<bool> Volume::hold() {
  const std::filesystem::path& root = layout_.root();
  if (lock_ && on_disk([&] { return lock_->is_named() && (!known_ || is_marked()); }).value_or(false)) return false;
  lock_.reset();
  if (const Result<> there = verify(); !there) return std::unexpected(there.error());
  return on_disk([&]() -> Result<bool> {
           if (!exists(root) && create_directory(root)) permissions(root, std::filesystem::perms::owner_all);
           File folder(root, O_RDONLY | O_DIRECTORY);
           if (!folder.try_lock())
             return fail(Fault::conflict, "another Watchword server is recording into {}", root.string());
           // A disk that is full or cannot be written to is still played from, and the recorders tell of it.
           if (!on_disk([&] { mark(); })) known_ = known_ && is_marked();
           lock_.emplace(std::move(folder));
           return true;
         })
      .and_then(std::identity());
}

void Volume::mark() {
  const bool apart = is_symlink(layout_.root()) || is_mount_point(layout_.root());
  if (!is_marked()) {
    // The last folder may lie under this one's mount, and must not pass for it.
    id_ = new_volume_id();
    File(marker(), O_WRONLY | O_CREAT).sync();
    sync_folder(layout_.root());
  } else if (known_ && apart == apart_) {
    return;
  }
  known_ = true;
  apart_ = apart;
  write_note(layout_.volume_note(), formatted("{} {}\n", id_, apart ? "apart" : "within"));
}

bool lists_footage(const store::Database* database) {
  if (database == nullptr) return false;
  const auto totals = database->recorded_bytes();
  return totals && !totals->empty();
}

}  // namespace watchword::archive
