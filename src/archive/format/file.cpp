#include "archive/format/file.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

namespace watchword::archive {

File::File(const std::filesystem::path& path, int flags)
    : path_(path), descriptor_(::open(path.c_str(), flags | O_CLOEXEC | O_NONBLOCK, 0666)) {
  require(descriptor_ >= 0);
}

File::~File() {
  if (descriptor_ >= 0) ::close(descriptor_);
}

std::uint64_t File::size() const {
  if (remote_) return remote_->size();
  struct stat status{};
  require(fstat(descriptor_, &status) == 0);
  return status.st_size;
}

std::string File::read(std::uint64_t offset, std::uint64_t count) const {
  if (remote_) return remote_->read(offset, count);
  std::string bytes(count, '\0');
  std::size_t done = 0;
  for (ssize_t got = 1; got > 0 && done < count; done += got) {
    got = pread(descriptor_, bytes.data() + done, count - done, offset + done);
    require(got >= 0);
  }
  bytes.resize(done);
  return bytes;
}

void File::append(std::uint64_t end, std::string_view bytes) const {
  for (std::size_t done = 0; done < bytes.size();) {
    const ssize_t written = pwrite(descriptor_, bytes.data() + done, bytes.size() - done, end + done);
    if (written < 0) {
      const int cause = errno;
      std::ignore = ftruncate(descriptor_, end);
      throw std::system_error(cause, std::generic_category(), path_.string());
    }
    done += written;
  }
}

void File::truncate(std::uint64_t size) const { require(ftruncate(descriptor_, size) == 0); }

// Some file systems cannot sync a folder, and have no need to.
void File::sync() const { require(fdatasync(descriptor_) == 0 || errno == EINVAL); }

bool File::is_named() const {
  struct stat open{};
  struct stat named{};
  require(fstat(descriptor_, &open) == 0);
  if (stat(path_.c_str(), &named) == 0) return open.st_dev == named.st_dev && open.st_ino == named.st_ino;
  require(errno == ENOENT || errno == ENOTDIR);
  return false;
}

bool File::try_lock() const { return flock(descriptor_, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK; }

void File::require(bool succeeded) const {
  if (!succeeded) throw std::system_error(errno, std::generic_category(), path_.string());
}

void sync_folder(const std::filesystem::path& folder) { File(folder, O_RDONLY | O_DIRECTORY).sync(); }

std::string read_note(const std::filesystem::path& path) {
  const File file(path, O_RDONLY);
  return file.read(0, std::min<std::uint64_t>(file.size(), 1 << 20));
}

void write_note(const std::filesystem::path& path, std::string_view text) {
  const std::filesystem::path draft = path.string() + ".new";
  const File file(draft, O_WRONLY | O_CREAT | O_TRUNC);
  file.append(0, text);
  file.sync();
  std::filesystem::rename(draft, path);
  sync_folder(path.parent_path());
}

}  // namespace watchword::archive
