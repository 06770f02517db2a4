#pragma once

#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <string>
#include <system_error>

namespace watchword::infer {

struct FileCloser {
  void operator()(std::FILE* file) const { std::fclose(file); }
};
using FileHandle = std::unique_ptr<std::FILE, FileCloser>;

/// Empty on failure, which last_system_error() then explains.
inline FileHandle open_file(const std::filesystem::path& file, const char* mode) {
  return FileHandle(std::fopen(file.c_str(), mode));
}

inline std::string last_system_error() { return std::generic_category().message(errno); }

}  // namespace watchword::infer
