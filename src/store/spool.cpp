#include "store/spool.hpp"

#include "store/event_table.hpp"
#include "store/sqlite.hpp"

namespace watchword::store {

Result<std::unique_ptr<Spool>> Spool::open(const std::filesystem::path& folder) {
  auto spool = std::make_unique<Spool>();
  return open_sqlite(folder / file_name)
      .and_then([&](std::unique_ptr<Engine> opened) {
        spool->engine_ = std::move(opened);
        // New events line up behind the spooled ones, so one that cannot be read would hold up all.
        return check_sqlite(folder / file_name);
      })
      .and_then([&] {
        return spool->engine_->run(
            Access::read, [&](Transaction& sql) { spool->size_ = sql.value("SELECT count(*) FROM events").integer(); });
      })
      .transform([&] { return std::move(spool); });
}

Result<> Spool::add(std::span<Event> events) {
  const auto insert = [&](Transaction& sql) {
    const std::int64_t used = sql.value(R"(SELECT (page_count - freelist_count) * page_size
                                           FROM pragma_page_count, pragma_freelist_count, pragma_page_size)")
                                  .integer();
    if (used > most_bytes) throw Refused({Fault::unavailable, "the spool of events is full"});
    for (Event& event : events) {
      if (used > most_bytes_with_thumbnails) event.thumbnail.clear();
      insert_event(sql, event);
    }
  };
  return engine_->run(Access::write, insert).transform([&] { size_ += std::ssize(events); });
}

Result<std::vector<Event>> Spool::oldest(int count) {
  return engine_->run(Access::read, [&](Transaction& sql) {
    std::vector<Event> events;
    for (const Row& row : sql.run(formatted("SELECT {} FROM events e ORDER BY id LIMIT $1", event_columns), {count})) {
      Event& event = events.emplace_back(event_in(row));
      event.thumbnail = sql.value("SELECT jpeg FROM thumbnails WHERE event = $1", {event.id}).bytes();
    }
    return events;
  });
}

Result<> Spool::remove_oldest(int count) {
  return engine_
      ->run(
          Access::write,
          [&](Transaction& sql) { return delete_events(sql, {"SELECT id FROM events ORDER BY id LIMIT $1", {count}}); })
      .transform([&](std::size_t removed) { size_ -= static_cast<std::int64_t>(removed); });
}

}  // namespace watchword::store
