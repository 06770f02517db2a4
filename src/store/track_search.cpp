#include "store/track_search.hpp"

#include "base/text.hpp"
#include "store/event_table.hpp"
#include "store/track_table.hpp"
#include "store/trait_scan.hpp"
#include "store/visit_table.hpp"

namespace watchword::store {
namespace {

/// Find similar compares whole looks for the newest tracks, and for the older ones whose tones are nearest.
constexpr std::size_t newest_compared = 3000;
constexpr std::size_t nearest_compared = 3000;

bool asks_for_traits(const TrackQuery& query) {
  return query.colour || query.size || query.direction || query.min_stay || query.max_stay || query.area ||
         !query.zone.empty() || !trim(query.text).empty();
}

/// Adds the visits, as visit_of_track() finds them, and the colours. One statement for each would be slow.
std::vector<FoundTrack> found_tracks(Transaction& sql, std::vector<events::Event> ends) {
  if (ends.empty()) return {};
  std::vector<FoundTrack> tracks;
  std::string values;
  for (events::Event& end : ends) {
    values += formatted(",({}, {}, {})", tracks.size(), end.id, to_epoch_ms(end.summary->start));
    tracks.push_back({std::move(end)});
  }
  for (const Row& row : sql.run(formatted(R"(
      WITH asked (place, event, start_ms) AS (VALUES {})
      SELECT a.place, (SELECT colours FROM track_traits WHERE event = a.event), (
        SELECT t.visit FROM visit_terms t
        WHERE t.term = $1 || CAST(e.track AS text) AND t.camera = e.camera
          AND t.start_ms BETWEEN a.start_ms - CAST($2 AS bigint) AND e.time_ms + $3
          AND (SELECT end_ms FROM visits WHERE id = t.visit) >= a.start_ms - $3
        ORDER BY t.start_ms LIMIT 1)
      FROM asked a CROSS JOIN events e WHERE e.id = a.event)",
                                          values.substr(1)),
                                {std::string(track_term_prefix), UtcTime::duration(events::Visit::longest).count(),
                                 UtcTime::duration(events::max_delay).count()})) {
    FoundTrack& track = tracks.at(row[0].integer());
    for (const char colour : row[1].bytes()) track.colours.push_back(static_cast<events::Colour>(colour));
    track.visit = row[2].integer();
  }
  return tracks;
}

std::string event_ids(std::span<const TraitScan::Hit> hits) {
  std::string ids = "0";
  for (const TraitScan::Hit& hit : hits) ids += formatted(",{}", hit.place.id);
  return ids;
}

/// Newest first.
std::vector<FoundTrack> tracks_at(Transaction& sql, std::span<const TraitScan::Hit> hits) {
  std::vector<events::Event> ends;
  for (const Row& row : sql.run(formatted("SELECT {} FROM events e WHERE id IN ({})", event_columns, event_ids(hits))))
    ends.push_back(event_in(row));
  std::ranges::sort(ends, std::greater(), [](const events::Event& end) { return std::pair(end.time, end.id); });
  read_summaries(sql, ends);
  return found_tracks(sql, std::move(ends));
}

/// Another camera's track is answered as one that does not exist.
FoundTrack visible_track(Transaction& sql, std::int64_t id, const std::optional<std::set<std::string>>& among) {
  // Older versions used a track's number again after a restart.
  for (const Row& row :
       sql.run("SELECT time_ms, id, camera, type FROM events WHERE track = $1 ORDER BY time_ms DESC", {id})) {
    if (row[3].text() != name_of(events::Type::object_end) || (among && !among->contains(row[2].text()))) continue;
    const TraitScan::Hit hit{{row[0].integer(), row[1].integer()}};
    if (auto tracks = tracks_at(sql, {&hit, 1}); !tracks.empty()) return std::move(tracks.front());
  }
  throw Refused({Fault::not_found, formatted("there is no finished track {}", id), "similar_to"});
}

TrackPage similar_tracks(Transaction& sql, const TrackQuery& query, const Search& words, Position before) {
  TrackPage page{.original = visible_track(sql, *query.similar_to, query.among)};
  const events::Event& original = page.original->end;
  const Rows own = sql.run(R"(SELECT look, upper_l, upper_a, upper_b, lower_l, lower_a, lower_b FROM track_traits
                              WHERE event = $1 AND upper_l IS NOT NULL)",
                           {original.id});
  if (own.empty()) return page;

  const TraitScan scan(sql, query, words, events::kindred_labels(original.track->label));
  auto [hits, older] = scan.newest(before, newest_compared);
  if (older && trim(query.text).empty())
    std::ranges::move(scan.nearest(*older, std::span(own[0]).subspan(1), nearest_compared), std::back_inserter(hits));

  const std::string look = own[0][0].bytes();
  std::map<std::int64_t, float> scores;
  for (const Row& row : sql.run(formatted("SELECT event, look FROM track_traits WHERE event IN ({})", event_ids(hits))))
    scores[row[0].integer()] = events::Appearance::similarity(look, row[1].bytes());
  std::erase_if(hits, [&](const auto& hit) { return hit.place.id == original.id || scores[hit.place.id] == 0; });
  std::ranges::stable_sort(hits, std::greater(), [&](const auto& hit) { return scores[hit.place.id]; });
  hits.resize(std::min<std::size_t>(hits.size(), std::min(query.limit, largest_page)));

  page.tracks = tracks_at(sql, hits);
  for (FoundTrack& track : page.tracks) track.similarity = scores[track.end.id];
  std::ranges::stable_sort(page.tracks, std::greater(), &FoundTrack::similarity);
  return page;
}

TrackPage matching_tracks(Transaction& sql, const TrackQuery& query, const Search& words, Position before) {
  const auto [hits, next] = TraitScan(sql, query, words).newest(before, std::min(query.limit, largest_page));
  return {tracks_at(sql, hits), next ? next->cursor() : ""};
}

bool has_undescribed(Transaction& sql, const std::set<std::string>& cameras) {
  return std::ranges::any_of(cameras, [&](const std::string& camera) {
    return !(camera.empty() ? sql.value("SELECT 1 FROM undescribed_tracks LIMIT 1")
                            : sql.value("SELECT 1 FROM undescribed_tracks WHERE camera = $1 LIMIT 1", {camera}))
                .is_null();
  });
}

}  // namespace

Result<TrackPage> TrackSearch::find(const TrackQuery& query) const {
  if (!query.similar_to && !asks_for_traits(query)) {
    // The events have all that this needs, so it also finds the tracks that are not described yet.
    return database_.find_tracks(query).and_then([&](const EventPage& page) {
      return database_.engine().run(Access::read, [&](Transaction& sql) {
        sql.walk_indexes();
        return TrackPage{found_tracks(sql, page.events), page.next};
      });
    });
  }
  const auto before = Position::of_page(query.cursor, query.to, query.limit);
  if (!before) return std::unexpected(before.error());
  return Search::parse(query.text).and_then([&](const Search& words) {
    return database_.engine().run(Access::read, [&](Transaction& sql) {
      sql.walk_indexes();
      // Asked first, so that a track which is described meanwhile is either found or told of.
      const bool describing = has_undescribed(sql, cameras_of(query));
      TrackPage page = (query.similar_to ? similar_tracks : matching_tracks)(sql, query, words, *before);
      page.describing = describing;
      return page;
    });
  });
}

Result<TrackTrails> TrackSearch::trails(const TrackQuery& query) const {
  return Search::parse(query.text).and_then([&](const Search& words) {
    return database_.engine().run(Access::read, [&](Transaction& sql) {
      sql.walk_indexes();
      const Position before{to_epoch_ms(query.to.value_or(all_time.to))};
      auto [hits, next] = TraitScan(sql, query, words).newest(before, most_trails, true);
      TrackTrails found;
      for (TraitScan::Hit& hit : hits) found.trails.push_back(std::move(hit.trail));
      if (next) found.since = from_epoch_ms(next->time_ms);
      return found;
    });
  });
}

}  // namespace watchword::store
