#pragma once

#include "store/database.hpp"

/// What takes room on the disk. Every call may block.
namespace watchword::store {

/// Of this node's files that a star or a share link keeps, by camera.
Result<std::map<std::string, std::uint64_t>> starred_bytes(const Database& database);

struct Recorded {
  std::uint64_t bytes = 0;
  UtcTime first;
};

/// Of this node's files that began after `time`, by camera.
Result<std::map<std::string, Recorded>> recorded_since(const Database& database, UtcTime time);

/// Those of a camera's stars and share links.
Result<std::vector<TimeRange>> kept_ranges(const Database& database, const std::string& camera);

/// Of the SQLite files in a data folder, with their logs.
std::uint64_t sqlite_bytes(const std::filesystem::path& folder);

}  // namespace watchword::store
