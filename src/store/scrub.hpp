#pragma once

#include <filesystem>

#include "store/database.hpp"

namespace watchword::store {

/// Writes the table of settings anew, so that earlier values are left neither in its pages nor in SQLite's log.
/// `folder` is the data folder, whose SQLite database or spool is meant.
Result<> scrub_local_settings(const Database& database, const std::filesystem::path& folder);

/// The same in PostgreSQL, whose own log is beyond reach. It does nothing for SQLite.
Result<> scrub_shared_settings(const Database& database);

}  // namespace watchword::store
