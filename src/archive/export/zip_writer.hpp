#pragma once

#include <memory>
#include <string>

#include "base/time.hpp"

struct evp_md_ctx_st;

namespace watchword::archive {

/// Makes the bytes of a ZIP (PKWARE's APPNOTE 6.3) in one pass, without compression, and with ZIP64 where it is needed.
/// The list of files comes last, so one that is broken off does not open. No I/O; one caller at a time.
class ZipWriter {
 public:
  struct Entry {
    std::string name;
    std::uint64_t bytes = 0;
    std::string sha256;  ///< In hexadecimal.
  };

  /// Every file gets this date, on the reader's clock.
  explicit ZipWriter(std::chrono::local_seconds modified);

  /// What goes before a file's content. The name is UTF-8.
  std::string begin_file(const std::string& name);

  /// Counts a piece of its content, which goes out as it is.
  void add(std::string_view content);

  /// What goes after it.
  std::string end_file();
  const Entry& last_file() const { return file_; }

  /// What ends the archive.
  std::string finish() const;

 private:
  std::shared_ptr<evp_md_ctx_st> digest_;
  std::string modified_;
  Entry file_;
  std::uint64_t checksum_ = 0;
  std::uint64_t file_offset_ = 0;
  std::uint64_t offset_ = 0;
  std::uint64_t files_ = 0;
  std::string directory_;
};

}  // namespace watchword::archive
