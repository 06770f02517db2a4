#include "store/track_index.hpp"

#include "store/event_table.hpp"
#include "store/track_table.hpp"
#include "store/trait_columns.hpp"

namespace watchword::store {
namespace {

/// PostgreSQL's index entries hold 2,700 bytes.
constexpr std::size_t most_zone_bytes = 2000;

void insert_traits(Transaction& sql, const DescribedTrack& track) {
  const auto& [end, appearance] = track;
  const events::TrackSummary& summary = *end.summary;
  std::int64_t marks = mark_of(size_of(summary));
  for (const events::Heading heading : headings_of(summary)) marks |= mark_of(heading);
  std::string colours;
  for (const events::Colour colour : appearance.colours) {
    marks |= mark_of(colour);
    colours.push_back(static_cast<char>(colour));
  }
  const auto trail = events::Trail::of(summary);
  std::int64_t cells = 0;
  trail.walk([&](Point point) { cells |= cells_under({point.x, point.y}); });
  std::string zones;
  for (const std::string& zone : summary.zones) {
    if (zones.size() + zone_mark(zone).size() <= most_zone_bytes) zones += zone_mark(zone);
  }
  Row values{end.id,
             (end.time - summary.start).count(),
             marks,
             cells,
             zones,
             Blob{colours},
             Blob{trail.bytes},
             Blob{appearance.look}};
  for (const int tone : appearance.tones) values.push_back(appearance.look.empty() ? Value() : tone);
  sql.run(R"(
      INSERT INTO track_traits (event, camera, end_ms, label, stay_ms, marks, cells, zones, colours, trail, look,
                                upper_l, upper_a, upper_b, lower_l, lower_a, lower_b)
      SELECT id, camera, time_ms, label, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14 FROM events WHERE id = $1
      ON CONFLICT (event) DO NOTHING)",
          values);
}

}  // namespace

Result<std::vector<events::Event>> TrackIndex::backlog(int limit) const {
  return database_.unwatched_engine().run(Access::read, [&](Transaction& sql) {
    std::vector<events::Event> ends;
    for (const Row& row : sql.run(formatted(R"(
        SELECT {}, (SELECT jpeg FROM thumbnails WHERE event = e.id) FROM events e
        WHERE e.id IN (SELECT event FROM undescribed_tracks WHERE due_ms <= $1 ORDER BY event DESC LIMIT $2))",
                                            event_columns),
                                  {utc_now(), limit})) {
      ends.emplace_back(event_in(row)).thumbnail = row.back().bytes();
    }
    read_summaries(sql, ends);
    return ends;
  });
}

Result<> TrackIndex::add(std::span<const DescribedTrack> tracks) const {
  return database_.unwatched_engine().run(Access::write, [&](Transaction& sql) {
    for (const DescribedTrack& track : tracks) {
      insert_traits(sql, track);
      sql.run("DELETE FROM undescribed_tracks WHERE event = $1", {track.end.id});
    }
  });
}

}  // namespace watchword::store
