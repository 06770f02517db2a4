// What SQLite and PostgreSQL must both do.
#include <SQLiteCpp/Database.h>
#include <gmock/gmock.h>

#include <nlohmann/json.hpp>
#include <random>
#include <thread>

#include "store/alert_table.hpp"
#include "store/batches.hpp"
#include "store/database.hpp"
#include "store/event_pruning.hpp"
#include "store/migrations.hpp"
#include "store/nodes.hpp"
#include "store/outbox.hpp"
#include "store/test_postgres.hpp"
#include "store/track_numbers.hpp"

namespace watchword::store {
namespace {

using namespace std::chrono_literals;
using ::testing::ElementsAre;
using ::testing::FieldsAre;
using ::testing::HasSubstr;

class Contract : public ::testing::TestWithParam<std::string> {
 protected:
  static void TearDownTestSuite() { postgres.reset(); }

  void SetUp() override {
    if (GetParam() != "PostgreSQL") return;
    if (!postgres) postgres.emplace();
    url_ = postgres->create();
  }

  const std::filesystem::path& folder() const { return folder_.path(); }
  const std::string& url() const { return url_; }

  std::unique_ptr<Database> open() const {
    auto database = Database::open(folder(), url_);
    if (!database) throw std::runtime_error(database.error().message);
    return std::move(*database);
  }

  std::unique_ptr<Database> open_with(std::vector<Event> events) const {
    auto database = open();
    database->add_events(events).value();
    return database;
  }

  void run_sql(const std::string& sql) const {
    if (!url_.empty()) return testing::TestPostgres::run(url_, sql);
    SQLite::Database((folder() / "watchword.db").string(), SQLite::OPEN_READWRITE).exec(sql);
  }

  void set_version(int version) const {
    run_sql((url_.empty() ? "PRAGMA user_version = " : "UPDATE watchword_schema SET version = ") +
            std::to_string(version));
  }

  static void add_messages(Outbox& outbox, const std::string& webhook, int count, UtcTime now) {
    std::vector<WebhookMessage> messages(count, {.webhook = webhook});
    for (int index = 0; index < count; ++index) messages[index].key = messages[index].payload = std::to_string(index);
    outbox.add(messages, now).value();
  }

  static void prune(Database& database, const config::EventLimits& limits, UtcTime now) {
    while (!prune_events(database, limits, now).value().empty()) {
    }
  }

  static UtcTime at(int milliseconds) { return UtcTime(std::chrono::milliseconds(milliseconds)); }

  static std::vector<std::int64_t> ids_of_all_pages(const Database& database, EventQuery query) {
    std::vector<std::int64_t> ids;
    do {
      const EventPage page = database.find_events(query).value();
      EXPECT_TRUE(query.cursor.empty() || !page.events.empty());
      for (const Event& event : page.events) ids.push_back(event.id);
      query.cursor = page.next;
    } while (!query.cursor.empty());
    return ids;
  }

 private:
  static inline std::optional<testing::TestPostgres> postgres;
  testing::TemporaryFolder folder_;
  std::string url_;
};

INSTANTIATE_TEST_SUITE_P(On, Contract, ::testing::Values("SQLite", "PostgreSQL"),
                         [](const auto& each) { return each.param; });

TEST_P(Contract, AnEventComesBackWholeAfterARestart) {
  const std::string jpeg("\xFF\xD8\0\x01", 4);
  std::vector<Event> events{{.camera = "門'; --",
                             .type = "line.cross",
                             .time = at(5678),
                             .media_time = 12.3456789,
                             .track = EventTrack{4, "person", 0.87F, {0.48F, 0.3F, 0.05F, 0.14F}},
                             .line = "door",
                             .direction = "left_to_right",
                             .thumbnail = jpeg},
                            {.camera = "gate", .type = "motion.start", .time = at(0)}};
  ASSERT_TRUE(open()->add_events(events));
  EXPECT_EQ(to_json(events[0])["media_time"].dump(), "12.3457");

  const auto database = open();
  const auto found = database->find_events({}).value().events;
  ASSERT_EQ(found.size(), 2);
  EXPECT_EQ(to_json(found[0]).dump(),
            R"({"box":[0.48,0.3,0.05,0.14],"camera":"門'; --","clip":"/api/v1/events/1/clip.mp4",)"
            R"("direction":"left_to_right","id":1,"label":"person",)"
            R"("line":"door","score":0.87,"thumbnail":"/api/v1/events/1/thumbnail.jpg",)"
            R"("time":"1970-01-01T00:00:05.678Z","track":4,"type":"line.cross"})");
  EXPECT_EQ(to_json(found[1]).dump(), R"({"camera":"gate","clip":"/api/v1/events/2/clip.mp4","id":2,)"
                                      R"("time":"1970-01-01T00:00:00.000Z","type":"motion.start"})");
  EXPECT_EQ(database->thumbnail(1).value(), jpeg);
  EXPECT_EQ(database->thumbnail(2).error().fault, Fault::not_found);
}

TEST_P(Contract, PagesGiveEveryMatchOnceNewestFirst) {
  std::mt19937 random(1);
  const auto pick = [&](const char* one, const char* other) { return random() % 2 == 0 ? one : other; };
  std::vector<Event> events(120);
  for (Event& event : events) {
    event = {.camera = pick("a", "b"), .type = pick("a", "b"), .time = at(static_cast<int>(random() % 20) - 5)};
    event.zone = pick("a", "");
    if (random() % 3 != 0) event.track = EventTrack{.label = pick("a", "b")};
  }
  const auto database = open();
  ASSERT_TRUE(database->add_events(events));
  std::ranges::sort(events, std::greater(), [](const Event& event) { return std::pair(event.time, event.id); });

  for (int round = 0; round < 40; ++round) {
    EventQuery query{pick("a", ""), pick("b", ""), pick("a", ""), pick("a", "")};
    query.limit = 1 + static_cast<int>(random() % 9);
    if (random() % 2 == 0) query.from = at(0);
    if (random() % 2 == 0) query.to = at(10);
    const auto fits = [](const std::string& wanted, const std::string& value) {
      return wanted.empty() || wanted == value;
    };
    std::vector<std::int64_t> expected;
    for (const Event& event : events) {
      if (fits(query.camera, event.camera) && fits(query.type, event.type) && fits(query.zone, event.zone) &&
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

TEST_P(Contract, OneServerHoldsAFolderAtATime) {
  auto first = open();
  EXPECT_THAT(Database::open(folder(), url()).error().message, HasSubstr("another Watchword server"));
  first.reset();
  EXPECT_TRUE(Database::open(folder(), url()));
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
  const Event hit = database->find_events({.text = "country"}).value().events.at(0);
  EXPECT_EQ(hit.match, at(1250));
  EXPECT_EQ(hit.end(), at(1700));
}

TEST_P(Contract, AnEventThatIsSentAgainIsStoredOnce) {
  const auto database = open_with({{.text = "once", .uid = 7}});
  std::vector<Event> again{{.text = "once", .uid = 7}, {.uid = 8}};
  ASSERT_TRUE(database->add_events(again));
  EXPECT_THAT(ids_of_all_pages(*database, {.type = " ,"}), ElementsAre(again[1].id, 1));
  EXPECT_THAT(ids_of_all_pages(*database, {.text = "once"}), ElementsAre(again[0].id));
}

TEST_P(Contract, EachLimitPrunesItsOwnAndSparesStars) {
  std::vector<Event> events;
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

TEST_P(Contract, RecordingsAreFoundByRangeStarAndEvent) {
  const auto database = open_with(
      {{.camera = "a", .type = "line.cross", .time = at(25)}, {.camera = "a", .type = "motion.start", .time = at(5)}});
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

TEST_P(Contract, ALetterIsAddedOnceAndLeasedToOneSender) {
  const auto database = open();
  Outbox outbox(*database);
  add_messages(outbox, "門'", 1, at(0));
  add_messages(outbox, "門'", 1, at(0));
  const auto claim = [&](int now) { return outbox.claim("門'", false, at(now), at(now + 100)).value(); };
  const Delivery crashed = claim(0).value();
  EXPECT_FALSE(claim(99));
  const Delivery second = claim(100).value();
  EXPECT_EQ(std::tie(second.message, second.payload, second.attempts), std::tuple(crashed.message, "0", 2));

  ASSERT_TRUE(outbox.mark_failed(crashed, "too late", at(101), std::nullopt));
  ASSERT_TRUE(outbox.mark_failed(second, "refused", at(102), at(500)));
  EXPECT_THAT(outbox.records({"門'"}).value().at("門'"), FieldsAre(1, "refused", std::nullopt));
  EXPECT_TRUE(outbox.due(at(499)).value().empty());
  EXPECT_THAT(outbox.due(at(500)).value(), ElementsAre(FieldsAre("門'", false)));
  EXPECT_FALSE(outbox.claim("門'", true, at(500), at(600)).value());

  ASSERT_TRUE(outbox.mark_delivered(claim(500).value(), at(501)));
  EXPECT_THAT(outbox.records({"門'"}).value().at("門'"), FieldsAre(0, "", at(501)));
  EXPECT_FALSE(claim(9999));
}

TEST_P(Contract, SendersSideBySideNeverShareALetter) {
  const auto database = open();
  Outbox outbox(*database);
  add_messages(outbox, "home", 60, at(0));
  std::atomic<int> claims = 0;
  {
    std::array<std::jthread, 3> senders;
    for (std::jthread& sender : senders) {
      sender = std::jthread([&] {
        while (outbox.claim("home", false, at(0), at(100)).value()) ++claims;
      });
    }
  }
  EXPECT_EQ(claims, 60);
  EXPECT_THAT(outbox.recent(99).value(), ::testing::Each(::testing::Field(&Delivery::attempts, 1)));
}

TEST_P(Contract, TheOutboxIsBoundedForEachWebhook) {
  const auto database = open();
  Outbox outbox(*database);
  add_messages(outbox, "old", 1, at(0));
  add_messages(outbox, "quiet", 2, at(900));
  add_messages(outbox, "dead", 9, at(900));
  const OutboxLimits limits{.pending = 3, .pending_age = 500ms, .finished = 4};
  EXPECT_THAT(outbox.trim(limits, at(1000)).value(), FieldsAre(1, 6));
  EXPECT_EQ(outbox.recent(99).value().size(), 2 + 3 + 4);
  EXPECT_EQ(outbox.claim("dead", false, at(1000), at(2000)).value()->payload, "6");
  EXPECT_EQ(outbox.abandon("quiet", "removed").value(), 2);

  const std::vector<WebhookMessage> messages{{"a", "1", "{}"},
                                             {"a", "2", std::string(WebhookMessage::max_payload_bytes + 1, ' ')}};
  EXPECT_EQ(outbox.add(messages, at(0)).error().fault, Fault::too_large);
  EXPECT_EQ(outbox.records({"a"}).value().at("a").pending, 0);
}

TEST_P(Contract, OnlyTheLastClaimEndsABatchJob) {
  const auto database = open();
  Batches jobs(*database, {.unfinished = 2, .bytes = 10});
  ASSERT_TRUE(jobs.add_piece("sound", 0, std::string("a\0b", 3)));
  EXPECT_FALSE(jobs.claim("a", 1h).value());
  ASSERT_TRUE(jobs.submit({.id = "job", .sound = "sound"}));
  EXPECT_EQ(jobs.add_piece("large", 0, "12345678").error().fault, Fault::overloaded);

  Batch late = jobs.claim("a", -1s).value().value();
  Batch last = jobs.claim("b", 1h).value().value();
  EXPECT_FALSE(jobs.claim("c", 1h).value());
  EXPECT_FALSE(jobs.sweep().value());
  EXPECT_EQ(jobs.piece(last, 0).value(), std::string("a\0b", 3));
  late.state = last.state = "completed";
  late.outcome = "late";
  last.outcome = "last";
  EXPECT_FALSE(jobs.renew(late, 1h).value());
  EXPECT_FALSE(jobs.finish(late, WebhookMessage{"hook", "late"}).value());
  EXPECT_TRUE(jobs.finish(last, WebhookMessage{"hook", "last"}).value());
  EXPECT_FALSE(jobs.finish(last, WebhookMessage{"hook", "again"}).value());
  EXPECT_EQ(jobs.find("job").value().outcome, "last");
  EXPECT_EQ(Outbox(*database).recent(9).value().size(), 1);
  EXPECT_FALSE(jobs.sweep().value());
  EXPECT_EQ(jobs.piece(last, 0).error().fault, Fault::not_found);
  EXPECT_FALSE(Batches(*database, {.finished = 0}).sweep().value());
  EXPECT_FALSE(jobs.find("job"));
}

TEST_P(Contract, AnEventCountsOnlyUnderTheLeaseOfItsTime) {
  if (url().empty()) GTEST_SKIP() << "only PostgreSQL is shared";
  const auto first = open();
  const auto second = Database::open(folder() / "second", url()).value();
  const Lease old = Nodes(*first).claim({"gate"}, -1h).value().value();
  const Lease next = Nodes(*second).claim(old, -1min).value().value();
  EXPECT_FALSE(Nodes(*first).claim(old, {}).value());

  const auto superseded = [](Database& database, const Lease& lease, UtcTime time) {
    Event event{.camera = "gate", .time = time, .epoch = lease.epoch};
    database.add_events({&event, 1}).value();
    return event.superseded;
  };
  EXPECT_FALSE(superseded(*first, old, next.since - 30s));
  EXPECT_TRUE(superseded(*first, old, next.since + 30s));
  EXPECT_TRUE(superseded(*second, next, next.since - 30s));
  EXPECT_FALSE(superseded(*second, next, next.since + 30s));
  EXPECT_EQ(first->find_events({}).value().events.size(), 2);
}

/// Of the track with this number, or of none.
Event gate_event(const char* type, UtcTime time, std::int64_t track = 0, const char* zone = "") {
  Event event{.camera = "gate", .type = type, .time = time, .zone = zone};
  if (track != 0) event.track = {.id = track, .label = "person"};
  return event;
}

std::vector<std::string> story_of(const std::vector<Event>& events, UtcTime origin = {}) {
  std::vector<std::string> story;
  story.reserve(events.size());
  for (const Event& event : events)
    story.push_back(formatted("{}{} {}", event.type, event.zone, (event.time - origin).count()));
  return story;
}

Result<FindAlerts> alert_on_everything() {
  return [](const Event& event) {
    const WebhookMessage message{"home", std::to_string(event.id), event.text, "all", event.id};
    return std::vector<Alert>{{"all", "", 30s, {message}, "{}"}};
  };
}

TEST_P(Contract, AnEventAndItsAlertsAreCommittedTogetherAndOnce) {
  const auto database = open();
  database->set_alert_source(alert_on_everything);
  const auto alerts = [&] {
    return std::pair(Outbox(*database).recent(9).value().size(), AlertTable(*database).for_broker(9).value().size());
  };
  std::vector<Event> events{
      {.camera = "gate", .uid = 1},
      {.camera = "yard", .text = std::string(WebhookMessage::max_payload_bytes + 1, ' '), .uid = 2}};
  EXPECT_FALSE(database->add_events(events));
  EXPECT_TRUE(database->find_events({}).value().events.empty());
  EXPECT_THAT(alerts(), FieldsAre(0, 0));

  events[1].text.clear();
  for (int time = 0; time < 2; ++time) ASSERT_TRUE(database->add_events(events));
  EXPECT_THAT(alerts(), FieldsAre(2, 2));
  EXPECT_EQ(AlertTable(*database).trim({.pending = 1}, {}, utc_now()).value(), 1);
  EXPECT_EQ(AlertTable(*database).for_broker(9).value().at(0).camera, "yard");
}

TEST_P(Contract, ACoolDownOutlivesARestartAndCopesWithEventsOutOfOrder) {
  const auto fires = [&](const char* camera, std::chrono::seconds time) {
    const auto database = open();
    database->set_alert_source(alert_on_everything);
    Event event{.camera = camera, .time = UtcTime(time)};
    database->add_events({&event, 1}).value();
    EXPECT_EQ(event.fired.size() + event.suppressed.size(), 1);
    return !event.fired.empty();
  };
  EXPECT_TRUE(fires("gate", 100s) && fires("yard", 101s));
  EXPECT_FALSE(fires("gate", 95s));
  EXPECT_TRUE(fires("gate", 70s));
  EXPECT_FALSE(fires("gate", 129s));
  EXPECT_TRUE(fires("gate", 130s));
  ASSERT_TRUE(AlertTable(*open()).trim({}, {"another"}, utc_now()));
  EXPECT_TRUE(fires("gate", 131s));
}

TEST_P(Contract, WhatAnEarlierRunLeftOpenIsEndedOnce) {
  const auto database = open_with({gate_event("motion.start", at(1)), gate_event("object.start", at(2), 1),
                                   gate_event("zone.enter", at(3), 1, ":a"), gate_event("zone.enter", at(4), 1, ":b"),
                                   gate_event("zone.exit", at(5), 1, ":b"), gate_event("line.cross", at(3), 1),
                                   gate_event("object.start", at(6), 2), gate_event("object.end", at(7), 2),
                                   gate_event("sighting", at(8))});
  std::vector<Event> own{gate_event("motion.start", at(50)), gate_event("object.start", at(51), 3)};
  own[0].uid = 101;
  own[1].uid = 102;
  EXPECT_THAT(story_of(database->add_events(own).value(), at(0)), ElementsAre("motion.end 8"));
  EXPECT_THAT(story_of(database->end_earlier_runs(100).value(), at(0)), ElementsAre("zone.exit:a 5", "object.end 5"));
  EXPECT_TRUE(database->end_earlier_runs(100).value().empty());
  EXPECT_EQ(database->find_events({}).value().events.size(), 8 + 2 + 3);
}

TEST_P(Contract, ACamerasNextHolderEndsWhatTheLastLeftOpenAndNothingEndsTwice) {
  if (url().empty()) GTEST_SKIP() << "only PostgreSQL is shared";
  const auto first = open();
  const auto second = Database::open(folder() / "second", url()).value();
  const Lease old = Nodes(*first).claim({"gate"}, -1h).value().value();
  const UtcTime origin = old.since + 1min;
  const auto add = [&](std::vector<Event> events) {
    for (Event& event : events) event.epoch = old.epoch;
    first->add_events(events).value();
  };
  add({gate_event("object.start", origin, 1), gate_event("object.start", origin + 1ms, 2),
       gate_event("object.start", origin + 2ms, 3)});
  EXPECT_TRUE(second->end_other_nodes().value().empty());
  Nodes(*second).claim(old, -1min).value();

  // One ends in the handover. The node is then cut off, and later tells how the other two went on.
  add({gate_event("object.end", origin + 1h, 1)});
  EXPECT_EQ(second->end_other_nodes().value().size(), 2);
  EXPECT_TRUE(second->end_other_nodes().value().empty());
  add({gate_event("object.end", origin + 20ms, 2), gate_event("line.cross", origin + 30ms, 3),
       gate_event("object.end", origin + 2h, 3)});
  EXPECT_TRUE(first->end_earlier_runs(100).value().empty());
  EXPECT_THAT(story_of(first->find_events({.type = "object.end"}).value().events, origin),
              ElementsAre("object.end 3600000", "object.end 30", "object.end 20"));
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

TEST_P(Contract, AClaimOfAKilledRunIsReleasedAndAFaultLastsUntilASuccess) {
  const auto database = open();
  Outbox outbox(*database);
  add_messages(outbox, "home", 2, at(0));
  ASSERT_TRUE(outbox.mark_failed(*outbox.claim("home", false, at(0), at(100)).value(), "refused", at(1), at(500)));
  const Delivery killed = *outbox.claim("home", false, at(1), at(100)).value();
  ASSERT_TRUE(outbox.release_claims(at(2)));
  EXPECT_EQ(outbox.claim("home", false, at(2), at(100)).value().value().message, killed.message);
  EXPECT_FALSE(outbox.claim("home", false, at(2), at(100)).value());
  EXPECT_THAT(outbox.faults().value(), ElementsAre(FieldsAre("home", "refused")));

  ASSERT_TRUE(outbox.note_test("home", "") && outbox.hasten("home", at(3)));
  EXPECT_TRUE(outbox.faults().value().empty());
  EXPECT_NE(outbox.claim("home", false, at(3), at(100)).value().value().message, killed.message);
  EXPECT_FALSE(outbox.claim("home", false, at(3), at(100)).value());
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
