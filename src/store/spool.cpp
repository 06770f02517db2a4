#include "store/spool.hpp"

#include "store/event_table.hpp"
#include "store/sqlite.hpp"
#include "store/track_table.hpp"

namespace watchword::store {

Result<std::unique_ptr<Spool>> Spool::open(const std::filesystem::path& folder) {
  return open_when_needed(folder).and_then([](std::unique_ptr<Spool> spool) {
    return (spool->engine_ ? Result<>() : spool->connect()).transform([&] { return std::move(spool); });
  });
}

Result<std::unique_ptr<Spool>> Spool::open_when_needed(const std::filesystem::path& folder) {
  auto spool = std::make_unique<Spool>();
  spool->file_ = folder / file_name;
  return sqlite_version(spool->file_)
      .and_then([&](int version) { return version == 0 ? Result<>() : spool->connect(); })
      .transform([&] { return std::move(spool); });
}

Result<> Spool::connect() {
  auto opened = open_sqlite(file_);
  if (!opened) return std::unexpected(opened.error());
  // New events line up behind the spooled ones, so one that cannot be read would hold up all.
  return check_sqlite(file_)
      .and_then([&] {
        return (*opened)->run(Access::read, [&](Transaction& sql) {
          return sql.run("SELECT count(*), count(uid), (SELECT unused FROM counters WHERE name = 'track') FROM events");
        });
      })
      .transform([&](const Rows& found) {
        engine_ = std::move(*opened);
        count_added(found[0][0].integer(), found[0][1].integer());
        first_unused_track_ = found[0][2].integer();
      });
}

void Spool::count_added(std::int64_t rows, std::int64_t events) {
  for (std::int64_t count = 0; count < events; ++count) ledger_.accept();
  size_ += events;
  rows_ += rows;
}

Result<> Spool::add(std::span<const Entry> events) {
  const std::scoped_lock lock(mutex_);
  const auto insert = [&](Transaction& sql) {
    for (const Entry& event : events) insert_event(sql, event);
  };
  return (engine_ ? Result<>() : connect())
      .and_then([&] { return engine_->run(Access::write, insert); })
      .transform([&] {
        count_added(std::ssize(events), std::ssize(events) - std::ranges::count_if(events, &Entry::is_sighting));
      });
}

Result<std::vector<Entry>> Spool::oldest(int count, Sightings sightings) {
  const std::scoped_lock lock(mutex_);
  return engine_->run(Access::read, [&](Transaction& sql) {
    std::vector<Entry> events;
    for (const Row& row :
         sql.run(formatted("SELECT {} FROM events e WHERE id > $1 {} ORDER BY id LIMIT $2", event_columns,
                           sightings == Sightings::included ? "" : "AND uid IS NOT NULL"),
                 {removed_through_, count})) {
      Entry& event = events.emplace_back(event_in(row));
      event.thumbnail = sql.value("SELECT jpeg FROM thumbnails WHERE event = $1", {event.id}).bytes();
      event.summary = stored_summary(sql, event.id);
    }
    return events;
  });
}

Result<> Spool::remove_through(std::int64_t id) {
  const std::scoped_lock lock(mutex_);
  const auto count = [&](Transaction& sql) {
    return sql.run("SELECT count(*), count(uid) FROM events WHERE id > $1 AND id <= $2", {removed_through_, id});
  };
  return engine_->run(Access::read, count).transform([&](const Rows& found) {
    // A full disk must not hold up the rest. What stays goes with the next removal, or is known by its uid.
    std::ignore = engine_->run(
        Access::write, [&](Transaction& sql) { delete_events(sql, {"SELECT id FROM events WHERE id <= $1", {id}}); });
    removed_through_ = id;
    rows_ -= found[0][0].integer();
    size_ -= found[0][1].integer();
  });
}

}  // namespace watchword::store
