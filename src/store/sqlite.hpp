#pragma once

#include <filesystem>
#include <memory>

#include "store/sql.hpp"

/// Private to this module.
namespace watchword::store {

inline constexpr std::string_view sqlite_name = "watchword.db";

/// Creates the file if need be, and migrates it. One that is refused is left as it was.
Result<std::unique_ptr<Engine>> open_sqlite(const std::filesystem::path& file);

/// Changes nothing, and may run beside a server.
std::unique_ptr<Engine> read_sqlite(const std::filesystem::path& file);

/// Zero for a file that is absent or empty. An error for one that is newer, or another program's.
Result<int> sqlite_version(const std::filesystem::path& file);

/// Zero if it is missing.
std::uintmax_t size_on_disk(const std::filesystem::path& file);

/// As of one moment, to a file that is not there yet. It may run beside a server.
Result<> copy_sqlite(const std::filesystem::path& file, const std::filesystem::path& target);

/// Reads the whole file for damage.
Result<> check_sqlite(const std::filesystem::path& file);

}  // namespace watchword::store
