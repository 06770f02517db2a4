#include <random>

#include "events/describe.hpp"
#include "store/test_contract.hpp"

namespace watchword::store {
namespace {

TEST_P(Contract, AnEventComesBackWholeAfterARestart) {
  const std::string jpeg("\xFF\xD8\0\x01", 4);
  std::vector<Entry> events{events::Event{.camera = "門'; --",
                                          .type = events::Type::line_cross,
                                          .time = at(5678),
                                          .media_time = MediaTime(from_seconds(12.3456789)),
                                          .track = events::TrackView{4, "person", 0.87F, {0.48F, 0.3F, 0.05F, 0.14F}},
                                          .line = "door",
                                          .direction = "left_to_right",
                                          .thumbnail = jpeg},
                            events::Event{.camera = "gate", .type = events::Type::motion_start, .time = at(0)}};
  ASSERT_TRUE(open()->add_events(events));
  EXPECT_EQ(to_json<events::Event>(events[0], events::describe_event)["media_time"].dump(), "12.3457");

  const auto database = open();
  const auto found = database->find_events({}).value().events;
  ASSERT_EQ(found.size(), 2);
  EXPECT_EQ(to_json<events::Event>(found[0], events::describe_event).dump(),
            R"({"box":[0.48,0.3,0.05,0.14],"camera":"門'; --","clip":"/api/v1/events/1/clip.mp4",)"
            R"("direction":"left_to_right","id":1,"label":"person",)"
            R"("line":"door","score":0.87,"thumbnail":"/api/v1/events/1/thumbnail.jpg",)"
            R"("time":"1970-01-01T00:00:05.678Z","track":4,"type":"line.cross"})");
  EXPECT_EQ(to_json<events::Event>(found[1], events::describe_event).dump(),
            R"({"camera":"gate","clip":"/api/v1/events/2/clip.mp4","id":2,)"
            R"("time":"1970-01-01T00:00:00.000Z","type":"motion.start"})");
  EXPECT_EQ(database->thumbnail(1).value(), jpeg);
  EXPECT_EQ(database->thumbnail(2).error().fault, Fault::not_found);
}

TEST_P(Contract, PagesGiveEveryMatchOnceNewestFirst) {
  std::mt19937 random(1);
  const auto pick = [&](const char* one, const char* other) { return random() % 2 == 0 ? one : other; };
  std::vector<Entry> events(120);
  for (Entry& event : events) {
    event = events::Event{.camera = pick("a", "b"),
                          .type = *events::parse_type(pick("speech", "watchword")),
                          .time = at(static_cast<int>(random() % 20) - 5)};
    event.zone = pick("a", "");
    if (random() % 3 != 0) event.track = events::TrackView{.label = pick("a", "b")};
  }
  const auto database = open();
  ASSERT_TRUE(database->add_events(events));
  std::ranges::sort(events, std::greater(), [](const events::Event& event) { return std::pair(event.time, event.id); });

  for (int round = 0; round < 40; ++round) {
    EventQuery query{pick("a", ""), pick("speech", ""), pick("a", ""), pick("a", "")};
    query.limit = 1 + static_cast<int>(random() % 9);
    if (random() % 2 == 0) query.from = at(0);
    if (random() % 2 == 0) query.to = at(10);
    const auto fits = [](std::string_view wanted, std::string_view value) { return wanted.empty() || wanted == value; };
    std::vector<std::int64_t> expected;
    for (const events::Event& event : events) {
      if (fits(query.camera, event.camera) && fits(query.type, name_of(event.type)) && fits(query.zone, event.zone) &&
          fits(query.label, event.track ? event.track->label : "") && event.time >= query.from.value_or(at(-9)) &&
          event.time < query.to.value_or(at(99))) {
        expected.push_back(event.id);
      }
    }
    EXPECT_EQ(ids_of_all_pages(*database, query), expected);
  }
}

TEST_P(Contract, ABadCursorOrLimitIsInvalid) {
  const auto database = open();
  for (const std::string& cursor :
       {std::string("17"), std::string(32, 'z'), std::string(32, 'f'), std::string(33, '1')}) {
    const auto page = database->find_events({.cursor = cursor});
    ASSERT_FALSE(page);
    EXPECT_EQ(page.error().fault, Fault::invalid);
  }
  EXPECT_EQ(database->find_events({.limit = 0}).error().param, "limit");
  EXPECT_TRUE(database->find_events({.limit = std::numeric_limits<int>::max()}));
}

TEST_P(Contract, SearchFindsWordsInAnyScriptAndTakesNoSyntax) {
  const auto database = open_with({{.text = "Open the gates, please."},
                                   {.text = "100% sure"},
                                   {.text = "Откройте ВОРОТА, ещё раз"},
                                   {.text = "请把大门打开"},
                                   {.text = "Le café est fermé"},
                                   {.text = "The gate is open"},
                                   {}});
  const std::map<std::string, std::vector<std::int64_t>> expected{{"open THE", {6, 1}},
                                                                  {"\"open the\"", {1}},
                                                                  {"“the gate”", {6}},
                                                                  {"\"the open\"", {}},
                                                                  {"the-gate", {6, 1}},
                                                                  {"gate", {6, 1}},
                                                                  {"gates", {1}},
                                                                  {"ate", {}},
                                                                  {"ворота", {3}},
                                                                  {"еще", {3}},
                                                                  {"大门", {4}},
                                                                  {"门大", {}},
                                                                  {"CAFE", {5}},
                                                                  {"100%", {2}},
                                                                  {"%", {}},
                                                                  {"_", {}},
                                                                  {"' OR 1 --", {}},
                                                                  {"open OR sure", {}},
                                                                  {"\"", {}},
                                                                  {"\xFF", {}},
                                                                  {std::string("a\0b", 3), {}}};
  for (const auto& [text, ids] : expected)
    EXPECT_EQ(ids_of_all_pages(*database, {.text = text, .limit = 1}), ids) << text;
  EXPECT_EQ(database->find_events({.text = std::string(301, 'x')}).error().param, "q");
}

TEST_P(Contract, ASearchOnOneCameraIsTheSameWhetherTheWordOrTheCameraIsRarer) {
  const auto database = open_with({{.camera = "a", .text = "the cat"},
                                   {.camera = "a", .text = "the dog"},
                                   {.camera = "a", .text = "the bird"},
                                   {.camera = "b", .text = "the cat"},
                                   {.camera = "b", .text = "a"}});
  EXPECT_THAT(ids_of_all_pages(*database, {.camera = "a", .text = "cat"}), ElementsAre(1));
  EXPECT_THAT(ids_of_all_pages(*database, {.camera = "b", .text = "the"}), ElementsAre(4));
  EXPECT_THAT(ids_of_all_pages(*database, {.camera = "c", .text = "the"}), ElementsAre());
  EXPECT_THAT(ids_of_all_pages(*database, {.text = "@a"}), ElementsAre(5));
}

TEST_P(Contract, AHitTellsWhenItsWordWasSaid) {
  const auto database = open_with(
      {{.time = at(1000), .text = "Your country.", .words = {{"Your", 0ms, 200ms}, {"country.", 250ms, 700ms}}}});
  const EventPage page = database->find_events({.text = "country"}).value();
  const events::Event& hit = page.events.at(0);
  EXPECT_EQ(page.matches.at(hit.id), at(1250));
  EXPECT_EQ(hit.end(), at(1700));
}

TEST_P(Contract, AnEventThatIsSentAgainIsStoredOnce) {
  const auto database = open();
  std::vector<Entry> again{{{.text = "once"}, 7}, {{}, 8}};
  ASSERT_TRUE(database->add_events({again.data(), 1}));
  ASSERT_TRUE(database->add_events(again));
  EXPECT_THAT(ids_of_all_pages(*database, {.type = " ,"}), ElementsAre(again[1].id, 1));
  EXPECT_THAT(ids_of_all_pages(*database, {.text = "once"}), ElementsAre(again[0].id));
}

TEST_P(Contract, EachLimitPrunesItsOwnAndSparesStars) {
  std::vector<events::Event> events;
  events.reserve(6);
  for (int second = 1; second <= 6; ++second) {
    events.push_back(
        {.camera = "a", .time = at(second * 1000), .text = second % 2 == 0 ? "word" : "", .thumbnail = "1234"});
  }
  const auto database = open_with(events);
  ASSERT_TRUE(database->add_star({.camera = "a", .range = {at(2000), at(2001)}}));
  prune(*database, {.transcript_age = 2s}, at(7000));
  EXPECT_THAT(ids_of_all_pages(*database, {.text = "word"}), ElementsAre(6, 2));
  prune(*database, {.thumbnail_bytes = 9}, at(7000));
  EXPECT_TRUE(database->thumbnail(2) && !database->thumbnail(3) && database->thumbnail(5));
  prune(*database, {.thumbnail_age = 1500ms}, at(7000));
  EXPECT_TRUE(database->thumbnail(2) && !database->thumbnail(5) && database->thumbnail(6));
  prune(*database, {.event_age = 5s}, at(7000));
  EXPECT_THAT(ids_of_all_pages(*database, {}), ElementsAre(6, 5, 3, 2));
  prune(*database, {.event_count = 1}, at(7000));
  EXPECT_THAT(ids_of_all_pages(*database, {}), ElementsAre(6, 2));
}

}  // namespace
}  // namespace watchword::store
