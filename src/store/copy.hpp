#pragma once

#include <filesystem>
#include <string>

#include "base/error.hpp"

namespace watchword::store {

/// Private to this module. Copies all that PostgreSQL holds, as of one moment, into a new SQLite file.
Result<> copy_from_postgres(const std::string& url, const std::filesystem::path& file);

}  // namespace watchword::store
