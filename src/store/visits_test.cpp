#include "store/visits.hpp"

#include "store/sql.hpp"
#include "store/test_contract.hpp"
#include "store/visit_table.hpp"

namespace watchword::store {
namespace {

using events::Type;

UtcTime minute(double count) { return from_epoch_ms(std::llround(count * 60'000)); }

events::Event arrival(const char* camera, UtcTime time, std::int64_t track, const char* label = "person") {
  return {.camera = camera, .type = Type::object_start, .time = time, .track = events::TrackView{track, label}};
}

events::Event spoken(const char* camera, UtcTime time, const char* text) {
  return {.camera = camera, .type = Type::speech, .time = time, .text = text};
}

/// A visit every minute, by turns on two cameras. Every third is a car, every fifth enters a zone, every fourth speaks.
std::vector<events::Event> many_visits(int count) {
  std::vector<events::Event> all;
  for (int number = 1; number <= count; ++number) {
    const char* camera = number % 2 == 0 ? "even" : "odd";
    events::Event event = arrival(camera, minute(number), number, number % 3 == 0 ? "car" : "person");
    all.push_back(event);
    event.type = Type::zone_enter;
    event.zone = "porch";
    if (number % 5 == 0) all.push_back(event);
    for (int again = 0; again < 30 && number % 4 == 0; ++again)
      all.push_back(spoken(camera, event.time + std::chrono::milliseconds(again), "a parcel"));
    event.type = Type::object_end;
    event.zone.clear();
    event.time += 5s;
    all.push_back(event);
  }
  return all;
}

/// Of each visit's first track, through all pages.
std::vector<std::int64_t> tracks_of_visits(const Database& database, VisitQuery query) {
  std::vector<std::int64_t> tracks;
  query.limit = 4;
  do {
    const VisitPage page = Visits(database).find(query).value();
    for (const events::Visit& visit : page.visits) tracks.push_back(visit.visitors.at(0).track);
    query.cursor = page.next;
  } while (!query.cursor.empty());
  return tracks;
}

TEST_P(Contract, VisitsAreFoundByEveryFilterThroughAllPages) {
  const auto database = open_with(many_visits(60));
  const auto found = std::bind_front(tracks_of_visits, std::cref(*database));
  const auto those = [](const std::function<bool(int)>& holds) {
    return std::views::iota(1, 61) | std::views::reverse | std::views::filter(holds) |
           std::ranges::to<std::vector<std::int64_t>>();
  };
  EXPECT_EQ(found(VisitQuery{}), those([](int) { return true; }));
  EXPECT_EQ(found(VisitQuery{.camera = "odd", .label = "car"}), those([](int n) { return n % 6 == 3; }));
  EXPECT_EQ(found(VisitQuery{.zone = "porch", .severity = events::Severity::alert}),
            those([](int n) { return n % 5 == 0 && n % 3 != 0; }));
  EXPECT_EQ(found(VisitQuery{.text = "Parcel"}), those([](int n) { return n % 4 == 0; }));
  EXPECT_THAT(found(VisitQuery{.label = "car", .text = "parcel", .from = minute(24), .to = minute(60)}),
              ElementsAre(48, 36, 24));
  EXPECT_THAT(found(VisitQuery{.text = "parcel", .among = {{"odd"}}}), ElementsAre());
  EXPECT_THAT(found(VisitQuery{.among = std::set<std::string>()}), ElementsAre());
}

TEST_P(Contract, TheMigrationGroupsPastEventsAsTheyWouldHaveBeenGrouped) {
  auto events = many_visits(30);
  events.push_back(arrival("odd", minute(40), 99));
  events.push_back({.camera = "odd", .type = Type::object_end, .time = minute(43), .track = events.back().track});
  const auto database = open_with(events);
  const VisitPage live = Visits(*database).find({.to = minute(40)}).value();
  run_sql("DELETE FROM visits; DELETE FROM visit_terms");
  ASSERT_TRUE(database->engine().run(Access::write, group_past_events));

  const VisitPage past = Visits(*database).find({}).value();
  ASSERT_EQ(past.visits.size(), 31);
  EXPECT_EQ(past.visits[0].end, minute(43));
  EXPECT_EQ(past.seen.size(), 31);
  for (const auto& [was, is] : std::views::zip(live.visits, past.visits | std::views::drop(1))) {
    EXPECT_EQ(std::tie(was.start, was.end, was.severity, was.visitors, was.text),
              std::tie(is.start, is.end, is.severity, is.visitors, is.text));
  }
}

TEST_P(Contract, EachAccountHasSeenItsOwnAndAnAlertIsNewAgain) {
  const auto database = open_with({arrival("a", minute(1), 1), arrival("a", minute(2), 2, "car")});
  const Visits visits(*database);
  const auto unseen = [&](const char* account) {
    return tracks_of_visits(*database, {.unseen = true, .account = account});
  };
  const VisitPage page = visits.find({}).value();
  ASSERT_TRUE(visits.mark_seen("one", page.visits[0].id) && visits.mark_all_seen("other", page.as_of));
  EXPECT_THAT(unseen("one"), ElementsAre(1));
  EXPECT_THAT(visits.find({.account = "one"})->seen, ElementsAre(page.visits[0].id));
  EXPECT_THAT(unseen("other"), ElementsAre());

  std::this_thread::sleep_for(2ms);
  Entry person(arrival("a", minute(2.1), 3));
  ASSERT_TRUE(database->add_events({&person, 1}) && visits.mark_all_seen("other", page.as_of));
  EXPECT_THAT(unseen("one"), ElementsAre(2, 1));
  EXPECT_THAT(unseen("other"), ElementsAre(2));
}

TEST_P(Contract, AVisitThatARunLeftOpenGoesOnAfterItAndIsClosedOnceQuiet) {
  const UtcTime now = utc_now();
  std::vector<Entry> before{{arrival("a", now - 70s, 1), 1}, {arrival("b", now - 1h, 2), 2}};
  auto database = open();
  ASSERT_TRUE(database->add_events(before));
  database.reset();

  database = open();
  std::vector<std::pair<std::string, bool>> told;
  const CommitPolicy policy{
      .announce = [&](const events::Visit& visit) { told.emplace_back(visit.camera, visit.lasts); }};
  ASSERT_TRUE(database->end_earlier_runs(100, policy) && database->close_visits(policy));
  std::vector<Entry> after{{{.camera = "a", .type = Type::camera_online, .time = now}, 100},
                           {arrival("a", now, 3), 101}};
  ASSERT_TRUE(database->add_events(after, policy));
  EXPECT_THAT(told, ElementsAre(FieldsAre("b", false), FieldsAre("a", true)));
  EXPECT_THAT(tracks_of_visits(*database, {}), ElementsAre(1, 2));
}

TEST_P(Contract, VisitsAndTheirPicturesArePrunedWithTheirEventsUnlessStarred) {
  auto events = many_visits(10);
  for (events::Event& event : events) {
    if (event.type == Type::object_start)
      event.portrait = std::make_shared<events::Portrait>(0, event.time, 1, std::string(100, 'x'));
  }
  const auto database = open_with(events);
  ASSERT_TRUE(database->add_star({.camera = "even", .range = {minute(2), minute(3)}}));
  prune(*database, {.event_age = 5min, .thumbnail_bytes = 400}, minute(10.5));
  EXPECT_THAT(tracks_of_visits(*database, {}), ElementsAre(10, 9, 8, 7, 6, 2));
  EXPECT_THAT(tracks_of_visits(*database, {.label = "car"}), ElementsAre(9, 6));
  const Visits visits(*database);
  const auto has_picture = [&](const events::Visit& visit) { return !visits.picture(visit.id)->empty(); };
  EXPECT_EQ(std::ranges::count_if(visits.find({})->visits, has_picture), 3);
  const auto count_terms = [](Transaction& sql) {
    return sql.value("SELECT count(DISTINCT visit) FROM visit_terms").integer();
  };
  EXPECT_EQ(database->engine().run(Access::read, count_terms), 6);
}

}  // namespace
}  // namespace watchword::store
