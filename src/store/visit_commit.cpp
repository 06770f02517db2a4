#include "store/visit_commit.hpp"

#include "store/records.hpp"
#include "store/visit_table.hpp"

namespace watchword::store {
namespace {

/// A visit's last sighting may be this long on its way.
constexpr std::chrono::seconds closing_delay(2);
/// One that would close later than this was stored before the clock was set back.
constexpr std::chrono::hours latest_closing(2);

Rows finished_visits(Transaction& sql, const std::string& locking) {
  const UtcTime now = utc_now();
  return sql.run(formatted(R"(SELECT {} FROM visits v WHERE closes_ms IS NOT NULL AND closes_ms NOT BETWEEN $1 AND $2
                              LIMIT 200{})",
                           visit_columns, locking),
                 {now - closing_delay, now + latest_closing});
}

}  // namespace

void VisitCommit::add(const events::Sign& sign) {
  if (!sign.matters()) return;
  const events::Event& event = sign.event;
  Camera& camera = cameras_[event.camera];
  if (!camera.known || event.time < camera.known->from || event.time >= camera.known->to) load_round(camera, event);
  const events::Visit* visit = events::group(camera.visits, sign, grouping_);
  if (visit != nullptr && event.portrait && visit->picture.stored && visit->picture.time == event.portrait->time)
    portraits_[visit] = event.portrait;
}

void VisitCommit::load_round(Camera& camera, const events::Event& event) {
  const auto select = [&](std::string_view side, std::string_view order, int count) {
    return sql_.run(
        formatted("SELECT {} FROM visits v WHERE camera = $1 AND start_ms {} $2 ORDER BY start_ms {} LIMIT {}",
                  visit_columns, side, order, count),
        {event.camera, event.time});
  };
  // A sign joins one of the nearest two, and their other neighbours bound it and tell whether a visitor is new.
  const Rows before = select("<=", "DESC", 2);
  const Rows after = select(">", "ASC", 2);
  for (const Rows& rows : {before, after}) {
    for (const Row& row : rows) take(row);
  }
  camera.known = {before.empty() ? all_time.from : before[0][2].time(),
                  after.empty() ? all_time.to : after[0][2].time()};
}

events::Visit& VisitCommit::take(const Row& row) {
  std::list<events::Visit>& visits = cameras_[row[1].text()].visits;
  if (const auto held = std::ranges::find(visits, row[0].integer(), &events::Visit::id); held != visits.end())
    return *held;
  const events::Visit& visit = stored_[row[0].integer()] = visit_in(row);
  return *visits.insert(std::ranges::upper_bound(visits, visit.start, {}, &events::Visit::start), visit);
}

bool VisitCommit::has_finished(Transaction& sql) { return !finished_visits(sql, "").empty(); }

void VisitCommit::close_finished() {
  for (const Row& row : finished_visits(sql_, sql_.skip_locked())) {
    events::Visit& visit = take(row);
    visit.lasts = false;
    ++visit.revision;
  }
}

std::vector<events::Visit> VisitCommit::write() {
  std::vector<events::Visit> changed;
  for (auto& [id, camera] : cameras_) {
    for (events::Visit& visit : camera.visits) {
      const events::Visit* before = visit.id == 0 ? nullptr : &stored_.at(visit.id);
      if (before != nullptr && *before == visit) continue;
      if (before == nullptr || before->severity != visit.severity) visit.raised = sql_.now();
      before == nullptr ? insert_visits(sql_, {&visit, 1}) : update_visit(sql_, *before, visit);
      if (const auto portrait = portraits_.find(&visit); portrait != portraits_.end()) {
        sql_.run("INSERT INTO visit_pictures (visit, jpeg) VALUES ($1, $2) ON CONFLICT (visit) DO UPDATE SET jpeg = $2",
                 {visit.id, Blob{portrait->second->jpeg}});
      }
      if (before == nullptr || before->revision != visit.revision) changed.push_back(visit);
    }
  }
  read_words(sql_, changed);
  return changed;
}

}  // namespace watchword::store
