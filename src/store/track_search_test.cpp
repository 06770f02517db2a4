#include "store/track_search.hpp"

#include "store/test_contract.hpp"
#include "store/track_index.hpp"

namespace watchword::store {
namespace {

using TrackIds = std::vector<std::int64_t>;

events::Event walked(std::int64_t id, const std::string& camera, int from_s, int to_s, Box first, Box last) {
  const UtcTime start{std::chrono::seconds(from_s)}, end{std::chrono::seconds(to_s)};
  return {.camera = camera,
          .type = events::Type::object_end,
          .time = end,
          .track = events::TrackView{id, "person", 1, last},
          .summary = std::make_shared<events::TrackSummary>(
              events::TrackSummary{start, {{start, first}, {end, last}}, {id == 1 ? "porch" : "Porch 2"}})};
}

/// The first and the third look alike.
void add_three_walkers(Database& database) {
  std::vector<Entry> ends{walked(1, "gate", 100, 110, {0, 0.4F, 0.1F, 0.1F}, {0.9F, 0.4F, 0.1F, 0.1F}),
                          walked(2, "gate", 200, 290, {0.1F, 0.5F, 0.1F, 0.5F}, {0.1F, 0.1F, 0.1F, 0.5F}),
                          walked(3, "yard", 100, 300, {0, 0, 0.2F, 0.2F}, {0, 0, 0.2F, 0.2F})};
  database.add_events(ends).value();
  const std::vector<DescribedTrack> described{{ends[0], {{events::Colour::red}, "z01"}},
                                              {ends[1], {{events::Colour::blue}, "0z1"}},
                                              {ends[2], {{events::Colour::red}, "z11"}}};
  TrackIndex(database).add(described).value();
}

TrackIds tracks_found(const Database& database, TrackQuery query) {
  TrackIds ids;
  do {
    const TrackPage page = TrackSearch(database).find(query).value();
    for (const FoundTrack& track : page.tracks) ids.push_back(track.end.track->id);
    query.cursor = page.next;
  } while (!query.cursor.empty());
  return ids;
}

TEST_P(Contract, TracksAreFoundByTheirTraits) {
  const auto database =
      open_with({{.camera = "gate", .type = events::Type::speech, .time = at(105'000), .text = "A parcel"}});
  add_three_walkers(*database);
  const auto found = [&](const TrackQuery& query) { return tracks_found(*database, query); };
  const auto where = [](EventQuery base, TrackQuery query = {}) {
    static_cast<EventQuery&>(query) = std::move(base);
    return query;
  };
  EXPECT_EQ(found(where({.limit = 1}, {.colour = events::Colour::red})), TrackIds({3, 1}));
  EXPECT_EQ(found(where({.limit = 1, .among = {{"gate", "yard"}}}, {.min_stay = 0})), TrackIds({3, 2, 1}));
  EXPECT_EQ(found({.size = events::TrackSize::large}), TrackIds{2});
  EXPECT_EQ(found({.direction = events::Heading::right}), TrackIds{1});
  EXPECT_EQ(found({.direction = events::Heading::up}), TrackIds{2});
  EXPECT_EQ(found({.min_stay = 60, .max_stay = 100}), TrackIds{2});
  EXPECT_EQ(found({.area = Box{0.5F, 0.49F, 0.02F, 0.02F}}), TrackIds{1}) << "between two points of its path";
  EXPECT_EQ(found({.area = Box{0.5F, 0.53F, 0.02F, 0.02F}}), TrackIds{}) << "in the same cell, but beside the path";
  EXPECT_EQ(found(where({.zone = "porch"})), TrackIds{1});
  EXPECT_EQ(found(where({.text = "parcel"})), TrackIds{1});
  EXPECT_EQ(found(where({.text = "?"})), TrackIds{});
  EXPECT_EQ(found(where({.from = at(110'000), .to = at(300'000)}, {.min_stay = 0})), TrackIds({2, 1}));

  EXPECT_EQ(found({.similar_to = 1}), TrackIds({3, 2}));
  EXPECT_EQ(found(where({.among = {{"gate"}}}, {.similar_to = 1})), TrackIds{2});
  EXPECT_EQ(TrackSearch(*database).find(where({.among = {{"gate"}}}, {.similar_to = 3})).error().fault,
            Fault::not_found);
  EXPECT_EQ(TrackSearch(*database).trails(where({.camera = "gate"})).value().trails.size(), 2);
}

TEST_P(Contract, ASearchGoesOnPastWhatOneRequestLooksAt) {
  const auto database = open();
  add_three_walkers(*database);
  run_sql(R"(
      WITH RECURSIVE series (n) AS (SELECT 1000 UNION ALL SELECT n + 1 FROM series WHERE n < 13000)
      INSERT INTO events (id, time_ms, camera, type, track, label) SELECT n, n * 1000, 'gate', 'object.end', n, 'person'
      FROM series;
      INSERT INTO track_traits (event, camera, end_ms, label, stay_ms, marks, cells, zones, colours, trail, look,
                                upper_l, upper_a, upper_b, lower_l, lower_a, lower_b)
      SELECT id, e.camera, time_ms, e.label, 0, marks, 0, '', colours, trail, look, 50, 0, 0, 0, 0, 0
      FROM events e, track_traits WHERE id >= 1000 AND event = 2)");
  TrackQuery query{.colour = events::Colour::red};
  // Each camera gets a share of the tracks that are looked at.
  query.among = {"gate", "yard", "a", "b", "c", "d", "e", "f", "g", "h"};
  EXPECT_TRUE(TrackSearch(*database).find(query).value().tracks.empty());
  EXPECT_EQ(tracks_found(*database, query), TrackIds({3, 1}));
  EXPECT_EQ(tracks_found(*database, {.similar_to = 1}).at(0), 3);
  EXPECT_TRUE(TrackSearch(*database).trails({}).value().since);
}

TEST_P(Contract, ATrackWaitsToBeDescribedAndItsTraitsGoWithIt) {
  const auto database = open_with({walked(1, "gate", 1, 2, {}, {})});
  const TrackIndex index(*database);
  EXPECT_EQ(tracks_found(*database, {}), TrackIds{1});
  EXPECT_TRUE(TrackSearch(*database).find({.min_stay = 0}).value().describing);
  const std::vector<DescribedTrack> described{{index.backlog(10).value().at(0)}};
  index.add(described).value();
  EXPECT_TRUE(index.backlog(10).value().empty());
  EXPECT_EQ(TrackSearch(*database).trails({}).value().trails.size(), 1);
  prune(*database, {.event_age = 1s}, at(100'000'000));
  index.add(described).value();
  EXPECT_TRUE(TrackSearch(*database).trails({}).value().trails.empty());
}

}  // namespace
}  // namespace watchword::store
