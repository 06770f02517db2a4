#include "server/routes/review/spot_changes.hpp"

#include "archive/changes/picture_reader.hpp"
#include "archive/changes/spans.hpp"
#include "store/visits.hpp"
#include "vision/privacy.hpp"

namespace watchword::server {
namespace {

using archive::PictureReader;

bool passes_through(const std::vector<events::PathPoint>& path, const Box& spot, TimeRange during) {
  for (std::size_t index = 0; index < path.size(); ++index) {
    const events::PathPoint& from = path[index];
    const events::PathPoint& to = path[std::min(index + 1, path.size() - 1)];
    if (to.time < during.from || from.time > during.to) continue;
    // A straight walk is stored as its two ends.
    constexpr int steps = 32;
    for (int step = 0; step <= steps; ++step) {
      const auto between = [&](float Box::* side) {
        return std::lerp(from.box.*side, to.box.*side, static_cast<float>(step) / steps);
      };
      const Box box{between(&Box::left), between(&Box::top), between(&Box::width), between(&Box::height)};
      if (intersection(box, spot).area() > 0) return true;
    }
  }
  return false;
}

/// Those with a track that passed through the spot about then, or else all that were going on.
Result<std::vector<std::int64_t>> visits_at(const store::Database& database, const std::string& camera,
                                            const archive::Change& change) {
  constexpr std::chrono::seconds margin(5);
  constexpr int most_visits = 50;
  const TimeRange during{change.before - margin, change.after + margin};
  const auto visits = store::Visits(database).during(camera, during, most_visits);
  if (!visits) return std::unexpected(visits.error());
  std::vector<std::int64_t> passing;
  std::vector<std::int64_t> all;
  for (const events::Visit& visit : *visits) {
    const auto ends = database.find_tracks({.camera = camera,
                                            .from = std::max(visit.start, during.from),
                                            .to = visit.end + std::chrono::minutes(1),
                                            .limit = 1000});
    if (!ends) return std::unexpected(ends.error());
    const auto passed = [&](const events::Event& end) {
      return end.track && end.summary &&
             std::ranges::contains(visit.visitors, end.track->id, &events::Visitor::track) &&
             passes_through(end.summary->path, change.box, during);
    };
    // A track's path is not stored until it ends.
    if (visit.lasts || std::ranges::any_of(ends->events, passed)) passing.push_back(visit.id);
    all.push_back(visit.id);
  }
  return passing.empty() ? all : passing;
}

Result<int> quarter_turns_at(PictureReader& reader, UtcTime time, const std::stop_token& stop) {
  int turns = 0;
  const auto note = [&](const PictureReader::Picture& picture) { turns = picture.quarter_turns; };
  return reader.read({&time, 1}, std::chrono::hours(1), note, stop).transform([&] { return turns; });
}

/// How the picture was turned that the box was drawn on.
Result<int> drawn_turns(const Records& records, const SpotQuery& query, PictureReader& reader,
                        const std::stop_token& stop) {
  constexpr UtcTime::duration tick(1);
  if (query.at) {
    auto other = PictureReader::open(records.archive.catalog(), query.camera, {*query.at, *query.at + tick});
    if (other) return quarter_turns_at(*other, *query.at, stop);
  }
  return quarter_turns_at(reader, archive::spans_within(reader.spans(), query.range).back().to - tick, stop);
}

}  // namespace

Result<SpotChanges> find_spot_changes(const Records& records, const SpotQuery& query,
                                      const std::function<void(double done)>& progress, const std::stop_token& stop) {
  const std::chrono::seconds hold(query.hold_seconds);
  records.archive.flush(query.camera, query.range);
  auto reader = PictureReader::open(records.archive.catalog(), query.camera, query.range, std::chrono::days(1));
  if (!reader) return std::unexpected(reader.error());
  const Result<int> turns = drawn_turns(records, query, *reader, stop);
  if (!turns) return std::unexpected(turns.error());
  constexpr int most_hints = 5000;
  const auto visits = store::Visits(records.database).during(query.camera, query.range, most_hints);
  if (!visits) return std::unexpected(visits.error());

  archive::ChangeQuestion question{.range = query.range, .spans = reader->spans(), .hold = hold};
  for (const events::Visit& visit : *visits) question.hints.push_back(visit.end + hold / 4);
  std::ranges::sort(question.hints);

  // Every picture gets all of the range's masks, so that a mask which came or went is no change.
  const std::vector<Polygon> masks = records.fleet.masks(query.camera, query.range);
  Result<> reading;
  const auto read = [&](std::span<const UtcTime> times, UtcTime::duration slack) {
    std::vector<archive::Look> looks;
    const auto add = [&](const PictureReader::Picture& picture) {
      const TimeRange shown{std::min(query.range.from, picture.time),
                            std::max(query.range.to, picture.time + UtcTime::duration(1))};
      const media::Frame masked = vision::paint_out(picture.frame, records.fleet.masks(query.camera, shown));
      looks.push_back(archive::Look::of(masked, picture.time, query.box, (picture.quarter_turns - *turns + 4) % 4));
    };
    if (reading) reading = reader->read(times, slack, add, stop);
    return looks;
  };
  SpotChanges found{.out_of_reach = reader->misses_footage()};
  found.search = archive::find_changes(question, read, [&](double done) {
    progress(done);
    return reading.has_value();
  });
  if (!reading) return std::unexpected(reading.error());
  if (records.fleet.masks(query.camera, query.range) != masks)
    return fail(Fault::conflict, "the camera's privacy masks changed during the search; try again");

  for (const archive::Change& change : found.search.changes) {
    auto there = visits_at(records.database, query.camera, change);
    if (!there) return std::unexpected(there.error());
    found.changes.push_back({query.camera, change, std::move(*there)});
  }
  return found;
}

}  // namespace watchword::server
