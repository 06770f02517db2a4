#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/error.hpp"
#include "store/event.hpp"

namespace watchword::store {

/// Empty fields match everything. `from` is inclusive and `to` exclusive.
struct EventQuery {
  std::string camera;
  std::string type;
  std::string label;
  std::string zone;
  std::string text;
  std::optional<UtcTime> from;
  std::optional<UtcTime> to;
  int limit = 100;
  std::string cursor;
};

struct EventPage {
  std::vector<Event> events;  ///< Newest first, without the thumbnails' bytes.
  std::string next;           ///< Empty on the last page.
};

/// The SQLite database in the data folder. Safe on many threads; every call may block on the disk.
class Database {
 public:
  /// Creates the folder and the database if need be, and migrates it. Only one server may hold a folder.
  static Result<std::unique_ptr<Database>> open(const std::filesystem::path& folder);

  /// Checks the database without changing it, even while a server runs. Gives a line that describes it.
  static Result<std::string> check(const std::filesystem::path& folder);

  ~Database();

  /// Stores all or none, and sets each event's id.
  Result<> add_events(std::span<Event> events);
  Result<EventPage> find_events(const EventQuery& query) const;
  Result<std::string> thumbnail(std::int64_t event_id) const;

  /// Empty when nothing is stored under `key`.
  Result<std::string> setting(const std::string& key) const;
  Result<> set_setting(const std::string& key, const std::string& value);

 private:
  struct State;
  explicit Database(std::unique_ptr<State> state);
  std::unique_ptr<State> state_;
};

}  // namespace watchword::store
