#pragma once

#include <span>
#include <string>

#include "store/database.hpp"

namespace SQLite {
class Database;
}

/// Events as rows. These throw SQLite's exceptions.
namespace watchword::store {

void insert_events(SQLite::Database& connection, std::span<Event> events);

Result<EventPage> select_events(const SQLite::Database& connection, const EventQuery& query);

/// The statement that select_events() runs.
std::string selection_sql(const EventQuery& query);

}  // namespace watchword::store
