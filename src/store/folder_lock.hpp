#pragma once

#include <cstdio>
#include <filesystem>
#include <memory>

#include "base/error.hpp"

namespace watchword::store {

/// Holds a data folder for this process. The system lets go when the process ends, however it ends.
class FolderLock {
 public:
  /// Creates the folder, private to the user, if it is not there.
  static Result<FolderLock> acquire(const std::filesystem::path& folder);

 private:
  struct Close {
    void operator()(std::FILE* file) const { std::fclose(file); }
  };

  std::unique_ptr<std::FILE, Close> file_;
};

}  // namespace watchword::store
