#pragma once

#include "base/error.hpp"

namespace SQLite {
class Database;
}

/// These throw SQLite's exceptions.
namespace watchword::store {

int latest_version();

/// Zero for an empty database. An error for one that is newer, or another program's. Changes nothing.
Result<int> read_version(SQLite::Database& connection);

/// Brings a database at `version` up to date, in one transaction.
void migrate(SQLite::Database& connection, int version);

}  // namespace watchword::store
