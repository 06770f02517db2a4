#pragma once

#include <memory>

#include "store/sql.hpp"

/// Private to this module.
namespace watchword::store {

/// Connects when it is first used, and again after each failure. With `migrates`, each new connection first brings the
/// database up to date, and refuses one that is newer as Fault::invalid.
std::unique_ptr<Engine> postgres_engine(const std::string& url, bool migrates);

/// Zero for a database that has none of our tables.
int postgres_version(Transaction& transaction);

/// Adds many rows at once, in a transaction of postgres_engine().
void load_postgres(Transaction& transaction, const std::string& table, const std::string& columns, const Rows& rows);

}  // namespace watchword::store
