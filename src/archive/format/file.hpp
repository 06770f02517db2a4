#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>
#include <system_error>
#include <utility>

#include "base/error.hpp"

namespace watchword::archive {

/// An open file or folder. Its calls throw std::system_error, and are safe on any thread.
class File {
 public:
  /// Stands in for a file on another machine.
  class Remote {
   public:
    virtual ~Remote() = default;
    virtual std::uint64_t size() = 0;
    virtual std::string read(std::uint64_t offset, std::uint64_t count) = 0;
  };

  /// `flags` are those of open(2).
  File(const std::filesystem::path& path, int flags);

  /// It can only be read, and by one thread at a time.
  explicit File(std::unique_ptr<Remote> remote) : descriptor_(-1), remote_(std::move(remote)) {}

  File(File&& other) noexcept
      : path_(std::move(other.path_)),
        descriptor_(std::exchange(other.descriptor_, -1)),
        remote_(std::move(other.remote_)) {}
  File& operator=(File&&) = delete;
  ~File();

  std::uint64_t size() const;

  /// Fewer bytes at the file's end.
  std::string read(std::uint64_t offset, std::uint64_t count) const;

  /// Writes at `end`, where the file ends. After a failure it ends there still.
  void append(std::uint64_t end, std::string_view bytes) const;

  void truncate(std::uint64_t size) const;
  void sync() const;

  /// Whether the path that it was opened by still leads to it.
  bool is_named() const;

  /// False if another process holds it.
  bool try_lock() const;

 private:
  void require(bool succeeded) const;

  std::filesystem::path path_;
  int descriptor_;
  std::unique_ptr<Remote> remote_;
};

/// Makes the folder's list of names outlast a power cut.
void sync_folder(const std::filesystem::path& folder);

/// Of a small file. Both throw std::system_error. Writing replaces all of it or, even in a power cut, none.
std::string read_note(const std::filesystem::path& path);
void write_note(const std::filesystem::path& path, std::string_view text);

/// Runs `work`, and gives a failure of the disk as an error.
template <class Work>
Result<std::invoke_result_t<Work>> on_disk(const Work& work) try {
  if constexpr (std::is_void_v<std::invoke_result_t<Work>>) {
    work();
    return {};
  } else {
    return work();
  }
} catch (const std::system_error& error) {
  const bool full = error.code() == std::errc::no_space_on_device || error.code().value() == EDQUOT;
  const bool absent = error.code() == std::errc::no_such_file_or_directory;
  return fail(full ? Fault::too_large : absent ? Fault::not_found : Fault::unavailable, "{}", error.what());
}

}  // namespace watchword::archive
