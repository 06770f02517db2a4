#include "store/event_table.hpp"

#include <SQLiteCpp/Database.h>
#include <SQLiteCpp/Statement.h>
#include <SQLiteCpp/Transaction.h>

#include <algorithm>
#include <charconv>
#include <limits>

#include "base/format.hpp"

namespace watchword::store {
namespace {

constexpr int largest_page = 1000;

/// A place in the order of events. A page holds those before it.
struct Position {
  std::int64_t time_ms = std::numeric_limits<std::int64_t>::max();
  std::int64_t id = 0;

  auto operator<=>(const Position&) const = default;
};

std::string to_cursor(Position position) {
  return formatted("{:016x}{:016x}", static_cast<std::uint64_t>(position.time_ms), position.id);
}

std::optional<Position> from_cursor(const std::string& cursor) {
  if (cursor.size() != 32) return std::nullopt;
  std::uint64_t time_ms = 0;
  std::int64_t id = 0;
  std::from_chars(cursor.data(), cursor.data() + 16, time_ms, 16);
  std::from_chars(cursor.data() + 16, cursor.data() + 32, id, 16);
  const Position position{static_cast<std::int64_t>(time_ms), id};
  return id > 0 && to_cursor(position) == cursor ? std::optional(position) : std::nullopt;
}

struct Filter {
  const char* parameter;
  const char* condition;
  std::string EventQuery::* value;
};

constexpr std::array filters{
    Filter{":camera", "camera = :camera", &EventQuery::camera},
    Filter{":type", "type = :type", &EventQuery::type},
    Filter{":label", "label = :label", &EventQuery::label},
    Filter{":zone", "zone = :zone", &EventQuery::zone},
    Filter{":text", "text IS NOT NULL AND instr(lower(text), lower(:text)) > 0", &EventQuery::text},
};

void bind_event(SQLite::Statement& row, const Event& event) {
  const auto bind_if_set = [&](const char* parameter, const std::string& value) {
    if (!value.empty()) row.bind(parameter, value);
  };
  row.bind(":time", std::int64_t{event.time.time_since_epoch().count()});
  row.bind(":camera", event.camera);
  row.bind(":type", event.type);
  bind_if_set(":zone", event.zone);
  bind_if_set(":line", event.line);
  bind_if_set(":direction", event.direction);
  bind_if_set(":text", event.text);
  if (!event.track) return;
  row.bind(":track", event.track->id);
  row.bind(":label", event.track->label);
  row.bind(":score", event.track->score);
  row.bind(":left", event.track->box[0]);
  row.bind(":top", event.track->box[1]);
  row.bind(":width", event.track->box[2]);
  row.bind(":height", event.track->box[3]);
}

Event event_in(const SQLite::Statement& row) {
  const auto text = [&](const char* column) { return row.getColumn(column).getString(); };
  const auto real = [&](const char* column) { return static_cast<float>(row.getColumn(column).getDouble()); };
  Event event{.id = row.getColumn("id").getInt64(),
              .camera = text("camera"),
              .type = text("type"),
              .time = UtcTime(std::chrono::milliseconds(row.getColumn("time_ms").getInt64())),
              .zone = text("zone"),
              .line = text("line"),
              .direction = text("direction"),
              .text = text("text"),
              .has_thumbnail = row.getColumn("has_thumbnail").getInt() != 0};
  if (!row.isColumnNull("track")) {
    event.track = {.id = row.getColumn("track").getInt64(),
                   .label = text("label"),
                   .score = real("score"),
                   .box = {real("box_left"), real("box_top"), real("box_width"), real("box_height")}};
  }
  return event;
}

}  // namespace

void insert_events(SQLite::Database& connection, std::span<Event> events) {
  SQLite::Transaction transaction(connection, SQLite::TransactionBehavior::IMMEDIATE);
  SQLite::Statement row(connection, R"(
      INSERT INTO events (time_ms, camera, type, track, label, score, box_left, box_top, box_width, box_height,
                          zone, line, direction, text)
      VALUES (:time, :camera, :type, :track, :label, :score, :left, :top, :width, :height,
              :zone, :line, :direction, :text))");
  SQLite::Statement picture(connection, "INSERT INTO thumbnails (event, jpeg) VALUES (?, ?)");
  std::vector<std::int64_t> ids;
  for (const Event& event : events) {
    row.reset();
    row.clearBindings();
    bind_event(row, event);
    row.exec();
    ids.push_back(connection.getLastInsertRowid());
    if (event.thumbnail.empty()) continue;
    picture.reset();
    picture.bind(1, ids.back());
    picture.bindNoCopy(2, event.thumbnail.data(), static_cast<int>(event.thumbnail.size()));
    picture.exec();
  }
  transaction.commit();
  for (std::size_t index = 0; index < events.size(); ++index) {
    events[index].id = ids[index];
    events[index].has_thumbnail = !events[index].thumbnail.empty();
  }
}

std::string selection_sql(const EventQuery& query) {
  std::string sql = R"(
      SELECT *, EXISTS (SELECT 1 FROM thumbnails WHERE event = id) AS has_thumbnail FROM events
      WHERE time_ms >= :from AND (time_ms, id) < (:before_time, :before_id))";
  for (const Filter& filter : filters) {
    if (!(query.*filter.value).empty()) sql.append(" AND ").append(filter.condition);
  }
  return sql + " ORDER BY time_ms DESC, id DESC LIMIT :limit";
}

Result<EventPage> select_events(const SQLite::Database& connection, const EventQuery& query) {
  if (query.limit < 1) return std::unexpected(Error{Fault::invalid, "limit must be at least 1", "limit"});
  const int limit = std::min(query.limit, largest_page);
  Position before;
  if (query.to) before.time_ms = query.to->time_since_epoch().count();
  if (!query.cursor.empty()) {
    const auto position = from_cursor(query.cursor);
    if (!position) {
      return std::unexpected(
          Error{Fault::invalid, "cursor must be the \"next\" of an earlier page, unchanged", "cursor"});
    }
    before = std::min(before, *position);
  }

  SQLite::Statement rows(connection, selection_sql(query));
  rows.bind(":from", std::int64_t{query.from.value_or(UtcTime::min()).time_since_epoch().count()});
  rows.bind(":before_time", before.time_ms);
  rows.bind(":before_id", before.id);
  rows.bind(":limit", limit + 1);  // The extra row shows whether there is another page.
  for (const Filter& filter : filters) {
    if (const std::string& value = query.*filter.value; !value.empty()) rows.bind(filter.parameter, value);
  }
  EventPage page;
  while (rows.executeStep()) page.events.push_back(event_in(rows));
  if (std::ssize(page.events) > limit) {
    page.events.pop_back();
    page.next = to_cursor({page.events.back().time.time_since_epoch().count(), page.events.back().id});
  }
  return page;
}

}  // namespace watchword::store
