#pragma once

#include <filesystem>
#include <string>

#include "base/error.hpp"

/// A backup is a folder with a SQLite database, whichever kind it was taken from. An empty `url` stands for SQLite.
namespace watchword::store {

/// Copies the database as of one moment into the folder `backup`, and may run beside a server.
Result<> back_up(const std::filesystem::path& data, const std::string& url, const std::filesystem::path& backup);

/// No server may run. A SQLite database that is there is moved to `aside`, and PostgreSQL must have no history.
Result<> restore(const std::filesystem::path& data, const std::string& url, const std::filesystem::path& backup,
                 const std::filesystem::path& aside);

}  // namespace watchword::store
