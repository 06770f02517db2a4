// Groups the events that were stored before there were visits.
#include "base/log.hpp"
#include "events/grouping.hpp"
#include "store/event_table.hpp"
#include "store/records.hpp"
#include "store/visit_table.hpp"

namespace watchword::store {
namespace {

/// Takes events in the order of their times, and holds two visits for each camera.
class Backfill {
 public:
  explicit Backfill(Transaction& sql) : sql_(sql) {}

  void add(const events::Event& event) {
    if (!events::Sign{event}.matters()) return;
    Camera& camera = cameras_[event.camera];
    keep_going(camera, event.time);
    events::group(camera.visits, {event}, grouping_);
    if (event.type == events::Type::object_start && event.track) camera.open[event.track->id] = event;
    if (event.type == events::Type::object_end && event.track) camera.open.erase(event.track->id);
    while (camera.visits.size() > 2) finish_oldest(camera);
  }

  std::int64_t finish() {
    for (auto& [id, camera] : cameras_) {
      while (!camera.visits.empty()) finish_oldest(camera);
    }
    insert_visits(sql_, finished_);
    return last_id_;
  }

 private:
  struct Camera {
    std::list<events::Visit> visits;
    std::map<std::int64_t, events::Event> open;  ///< The starts of the tracks that have not ended.
  };

  /// Sightings were not stored, so a track counts as there until its end. One that never ends was lost in a crash.
  void keep_going(Camera& camera, UtcTime now) const {
    std::erase_if(camera.open,
                  [&](const auto& entry) { return now - entry.second.time > grouping_.limits.max_length; });
    if (camera.open.empty() || camera.visits.empty()) return;
    events::Visit& visit = camera.visits.back();
    const auto is_there = [&](const events::Visitor& visitor) { return camera.open.contains(visitor.track); };
    if (std::ranges::any_of(visit.visitors, is_there)) visit.quiet_until = std::max(visit.quiet_until, now);
  }

  void finish_oldest(Camera& camera) {
    constexpr std::size_t visits_at_once = 1000;
    events::Visit& visit = finished_.emplace_back(std::move(camera.visits.front()));
    camera.visits.pop_front();
    visit.id = ++last_id_;
    visit.lasts = false;
    if (finished_.size() < visits_at_once) return;
    insert_visits(sql_, finished_);
    finished_.clear();
  }

  Transaction& sql_;
  const events::Grouping grouping_;
  std::map<std::string, Camera> cameras_;
  std::vector<events::Visit> finished_;
  std::int64_t last_id_ = 0;
};

}  // namespace

void group_past_events(Transaction& sql) {
  constexpr int events_at_once = 5000;
  Backfill backfill(sql);
  sql.walk_indexes();
  for (Row last{all_time.from, 0};;) {
    const Rows rows = sql.run(formatted(R"(
        SELECT {} FROM events e WHERE (e.time_ms, e.id) > ($1, $2) AND e.type NOT LIKE 'motion%'
        ORDER BY e.time_ms, e.id LIMIT {})",
                                        event_columns, events_at_once),
                              last);
    if (rows.empty()) break;
    if (rows.size() == events_at_once && last[1].integer() == 0) log::info("grouping past events into visits");
    for (const Row& row : rows) backfill.add(event_in(row));
    last = {rows.back()[1], rows.back()[0]};
  }
  if (const std::int64_t count = backfill.finish(); count > 0) log::info("past events form {} visits", count);
}

}  // namespace watchword::store
