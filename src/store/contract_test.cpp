#include "store/migrations.hpp"
#include "store/test_contract.hpp"
#include "store/track_numbers.hpp"

namespace watchword::store {
namespace {

INSTANTIATE_TEST_SUITE_P(On, Contract, ::testing::Values("SQLite", "PostgreSQL"),
                         [](const auto& each) { return each.param; });

TEST_P(Contract, OneServerHoldsAFolderAtATime) {
  auto first = open();
  EXPECT_THAT(Database::open(folder(), url()).error().message, HasSubstr("another Watchword server"));
  first.reset();
  EXPECT_TRUE(Database::open(folder(), url()));
}

TEST_P(Contract, RecordingsAreFoundByRangeStarAndEvent) {
  const auto database = open_with({{.camera = "a", .type = events::Type::line_cross, .time = at(25)},
                                   {.camera = "a", .type = events::Type::motion_start, .time = at(5)}});
  const std::vector<Recording> all{
      {"a", at(0), at(10), 1}, {"b", at(0), at(10), 2}, {"a", at(10), at(20), 4}, {"a", at(20), at(30), 5'000'000'000}};
  ASSERT_TRUE(database->add_recordings(all) && database->add_recordings(all));
  const Star star = database->add_star({.camera = "a", .range = {at(19), at(20)}}).value();
  const auto find = [&](const RecordingQuery& query) { return database->find_recordings(query).value(); };
  EXPECT_EQ(find({}), all);
  EXPECT_THAT(find({.camera = "a", .range = {at(10), at(20)}}), ElementsAre(all[2]));
  EXPECT_THAT(find({.after = all[0], .limit = 2}), ElementsAre(all[1], all[2]));
  EXPECT_THAT(find({.camera = "a", .unstarred = true}), ElementsAre(all[0], all[3]));
  EXPECT_THAT(find({.camera = "a", .uneventful_within = 6ms}), ElementsAre(all[0]));

  ASSERT_TRUE(database->remove_recordings({all.data(), 2}));
  EXPECT_THAT(database->recorded_bytes().value(), ElementsAre(FieldsAre("a", 5'000'000'004)));
  EXPECT_TRUE(database->remove_star(star.id) && !database->remove_star(star.id));
}

TEST_P(Contract, NoTrackNumberIsGivenTwiceEvenWhenTheDatabaseGivesNone) {
  std::set<std::int64_t> given;
  std::size_t count = 0;
  for (int run = 0; run < 3; ++run) {
    const auto database = open();
    if (run == 2) run_sql("DROP TABLE counters");
    TrackNumbers one(*database);
    TrackNumbers other(*database);
    for (std::int64_t index = 0; index < 2 * TrackNumbers::block_size; ++index, count += 2)
      given.insert({one.next(), other.next()});
  }
  EXPECT_EQ(given.size(), count);
  EXPECT_TRUE(*given.begin() == 1 && *given.rbegin() < std::int64_t{1} << 53);
}

TEST_P(Contract, ANewerStoreIsRefusedUntouched) {
  open_with({{.camera = "kept"}});
  set_version(1000);
  EXPECT_THAT(Database::open(folder(), url()).error().message, HasSubstr("newer Watchword"));
  EXPECT_THAT(Database::check(folder(), url()).error().message, HasSubstr("version 1000"));
  set_version(latest_version);
  EXPECT_EQ(open()->event(1).value().camera, "kept");
}

}  // namespace
}  // namespace watchword::store
