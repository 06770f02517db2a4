#include "store/trait_scan.hpp"

#include "base/text.hpp"
#include "store/trait_columns.hpp"

namespace watchword::store {
namespace {

/// Most searches fill their page in the first of these stretches of tracks.
constexpr std::array<std::int64_t, 4> stretches{2000, 8000, 30'000, 60'000};
/// Speech costs this many times what a track does.
constexpr std::int64_t utterance_cost = 100;
/// For each stretch. Most of those in an area's cells may turn out to have missed the area.
constexpr std::size_t least_trails_tried = 500;
constexpr std::int64_t most_compared = 1'000'000;

/// Words belong to a track from shortly before it came until shortly after it left, but not to a car that stood by
/// for hours.
constexpr std::int64_t word_margin_ms = 10'000;
constexpr std::int64_t word_reach_ms = 600'000;

}  // namespace

TraitScan::TraitScan(Transaction& sql, const TrackQuery& query, const Search& words, std::vector<std::string> labels)
    : sql_(sql),
      query_(query),
      words_(words),
      labels_(query.label.empty() ? std::move(labels) : std::vector{query.label}),
      cameras_(cameras_of(query)),
      oldest_{to_epoch_ms(query.from.value_or(all_time.from))},
      term_(words.rarest_term(sql, "")) {}

TraitScan::Hits TraitScan::newest(Position before, std::size_t count, bool with_trails) const {
  if (term_.empty() && !trim(query_.text).empty()) return {};
  const std::size_t at_once = std::max(count + 1, query_.area ? least_trails_tried : 0);
  Hits found{.next = before};
  for (const std::int64_t stretch : stretches) {
    const Position start = *std::exchange(found.next, std::nullopt);
    const std::int64_t share = stretch / std::max<std::int64_t>(1, std::ssize(cameras_));
    for (const std::string& camera : cameras_) {
      found.next = std::max(found.next, term_.empty() ? reach(camera, start, share)
                                                      : reach_of_words(camera, start, share / utterance_cost));
    }
    std::vector<Hit> hits;
    for (const std::string& camera : cameras_) {
      Statement statement = select(camera, found.next.value_or(oldest_), start, with_trails);
      if (term_.empty()) statement.sql += formatted(" ORDER BY x.end_ms DESC, x.event DESC LIMIT {}", at_once);
      std::vector<Hit> more = read(statement);
      if (term_.empty() && more.size() == at_once) found.next = more.back().place;
      std::ranges::move(more, std::back_inserter(hits));
    }
    std::ranges::sort(hits, std::greater(), &Hit::place);
    hits.erase(std::ranges::unique(hits, {}, &Hit::place).begin(), hits.end());
    for (Hit& hit : hits) {
      if (hit.place < found.next || misses_area(hit)) continue;
      if (found.hits.size() == count) {
        found.next = found.hits.back().place;
        return found;
      }
      found.hits.push_back(std::move(hit));
    }
    if (!found.next) break;
  }
  return found;
}

std::vector<TraitScan::Hit> TraitScan::nearest(Position before, std::span<const Value> tones, std::size_t count) const {
  std::string distance;
  for (std::size_t index = 0; index < tones.size(); ++index)
    distance += formatted(" + abs(x.{} - ({}))", tone_columns.at(index), tones[index].integer());
  std::vector<Hit> hits;
  for (const std::string& camera : cameras_) {
    Statement statement = select(camera, reach(camera, before, most_compared).value_or(oldest_), before, false);
    // The trails are read afterwards, for those that are left.
    const std::size_t tables = statement.sql.find(" FROM track_traits x");
    statement.sql = formatted(R"({} FROM (SELECT x.end_ms, x.event {} AND x.upper_l IS NOT NULL
                                          ORDER BY {}, x.end_ms DESC LIMIT {}) AS x)",
                              statement.sql.substr(0, tables), statement.sql.substr(tables), distance.substr(3),
                              std::max<std::size_t>(count / cameras_.size(), 100));
    std::ranges::move(read(statement), std::back_inserter(hits));
  }
  std::erase_if(hits, [&](const Hit& hit) { return misses_area(hit); });
  return hits;
}

std::optional<Position> TraitScan::reach(const std::string& camera, Position before, std::int64_t tracks) const {
  Statement made{"SELECT end_ms, event FROM track_traits WHERE end_ms >= $1 AND (end_ms, event) < ($2, $3)",
                 {oldest_.time_ms, before.time_ms, before.id}};
  if (!camera.empty()) made.sql += " AND camera = " + made.bind(camera);
  made.sql += formatted(" ORDER BY end_ms DESC, event DESC LIMIT 1 OFFSET {}", tracks);
  const Rows rows = sql_.run(made.sql, made.parameters);
  return rows.empty() ? std::nullopt : std::optional(Position{rows[0][0].integer(), rows[0][1].integer()});
}

std::optional<Position> TraitScan::reach_of_words(const std::string& camera, Position before,
                                                  std::int64_t utterances) const {
  Statement made{R"(SELECT t.time_ms FROM terms t CROSS JOIN events e
                    WHERE t.term = $1 AND e.id = t.event AND t.time_ms >= $2 AND t.time_ms < $3)",
                 {term_, oldest_.time_ms, before.time_ms - word_reach_ms}};
  if (!camera.empty()) made.sql += " AND e.camera = " + made.bind(camera);
  words_.narrow(made);
  made.sql += formatted(" ORDER BY t.time_ms DESC LIMIT 1 OFFSET {}", utterances);
  const Value time = sql_.value(made.sql, made.parameters);
  // No track that ends later than this can own older words.
  return time.is_null() ? std::nullopt : std::optional(Position{time.integer() + word_reach_ms, 1});
}

Statement TraitScan::select(const std::string& camera, Position from, Position before, bool with_trails) const {
  Statement made{
      formatted("SELECT x.end_ms, x.event, {}",
                with_trails || query_.area ? "(SELECT trail FROM track_traits WHERE event = x.event)" : "NULL"),
      {from.time_ms, from.id, before.time_ms, before.id}};
  if (term_.empty()) {
    made.sql += " FROM track_traits x WHERE (x.end_ms, x.event) >= ($1, $2) AND (x.end_ms, x.event) < ($3, $4)";
    if (!camera.empty()) made.sql += " AND x.camera = " + made.bind(camera);
  } else {
    // The limit keeps both databases from merging the search for speech into the join, and the sums keep them from
    // reading the tracks of the whole stretch for each utterance.
    made.sql += formatted(" FROM (SELECT e.camera, e.time_ms FROM terms t CROSS JOIN events e WHERE t.term = {}",
                          made.bind(term_));
    made.sql += " AND e.id = t.event AND t.time_ms >= " + made.bind(from.time_ms - word_reach_ms);
    made.sql += " AND t.time_ms <= " + made.bind(before.time_ms + word_margin_ms);
    if (!camera.empty()) made.sql += " AND e.camera = " + made.bind(camera);
    words_.narrow(made);
    made.sql += formatted(R"( LIMIT 100000) AS s CROSS JOIN track_traits x
        WHERE x.camera = s.camera AND x.end_ms BETWEEN s.time_ms - {0} AND s.time_ms + {1}
          AND x.end_ms - x.stay_ms <= s.time_ms + {0}
          AND (x.end_ms + 0, x.event) >= ($1, $2) AND (x.end_ms + 0, x.event) < ($3, $4))",
                          word_margin_ms, word_reach_ms);
  }
  narrow(made);
  return made;
}

void TraitScan::narrow(Statement& made) const {
  const std::int64_t marks = (query_.colour ? mark_of(*query_.colour) : 0) | (query_.size ? mark_of(*query_.size) : 0) |
                             (query_.direction ? mark_of(*query_.direction) : 0);
  if (marks != 0) made.sql += formatted(" AND (x.marks & {0}) = {0}", marks);
  if (query_.area) made.sql += formatted(" AND (x.cells & {}) <> 0", cells_under(query_.area->grown(0.005F)));
  if (query_.min_stay) made.sql += " AND x.stay_ms >= " + made.bind(std::llround(*query_.min_stay * 1000));
  if (query_.max_stay) made.sql += " AND x.stay_ms <= " + made.bind(std::llround(*query_.max_stay * 1000));
  std::string labels;
  for (const std::string& label : labels_) labels += "," + made.bind(label);
  if (!labels.empty()) made.sql += formatted(" AND x.label IN ({})", labels.substr(1));
  // LIKE would ignore case in SQLite.
  if (!query_.zone.empty()) {
    made.sql +=
        formatted(" AND x.zones <> '' AND replace(x.zones, {}, '') <> x.zones", made.bind(zone_mark(query_.zone)));
  }
}

std::vector<TraitScan::Hit> TraitScan::read(const Statement& statement) const {
  std::vector<Hit> hits;
  for (const Row& row : sql_.run(statement.sql, statement.parameters))
    hits.push_back({{row[0].integer(), row[1].integer()}, {row[2].bytes()}});
  return hits;
}

}  // namespace watchword::store
