#include "store/alert_table.hpp"
#include "store/nodes.hpp"
#include "store/spool.hpp"
#include "store/test_contract.hpp"

namespace watchword::store {
namespace {

TEST_P(Contract, AnEventCountsOnlyUnderTheLeaseOfItsTime) {
  if (url().empty()) GTEST_SKIP() << "only PostgreSQL is shared";
  const auto first = open();
  const auto second = Database::open(folder() / "second", url()).value();
  const Lease old = Nodes(*first).claim({"gate"}, -1h).value().value();
  const Lease next = Nodes(*second).claim(old, -1min).value().value();
  EXPECT_FALSE(Nodes(*first).claim(old, {}).value());

  const auto superseded = [](Database& database, const Lease& lease, UtcTime time) {
    Entry event({.camera = "gate", .time = time}, 0, lease.epoch);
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
Entry gate_event(const char* type, UtcTime time, std::int64_t track = 0, const char* zone = "") {
  Entry event(
      {.camera = "gate", .type = events::parse_type(type).value_or(events::Type()), .time = time, .zone = zone});
  event.is_sighting = std::string_view(type) == "sighting";
  if (track != 0) event.track = {.id = track, .label = "person"};
  return event;
}

std::vector<std::string> story_of(const auto& events, UtcTime origin = {}) {
  std::vector<std::string> story;
  story.reserve(events.size());
  for (const events::Event& event : events)
    story.push_back(formatted("{}{} {}", name_of(event.type), event.zone, (event.time - origin).count()));
  return story;
}

std::vector<Alert> alert_on_everything(const events::Event& event) {
  const WebhookMessage message{"home", std::to_string(event.id), event.text, "all", event.id};
  return std::vector<Alert>{{"all", "", 30s, {message}, "{}"}};
}

TEST_P(Contract, AnEventAndItsAlertsAreCommittedTogetherAndOnce) {
  const auto database = open();
  const auto alerts = [&] {
    return std::pair(Outbox(*database).recent(9).value().size(), AlertTable(*database).for_broker(9).value().size());
  };
  std::vector<Entry> events{{{.camera = "gate"}, 1},
                            {{.camera = "yard", .text = std::string(WebhookMessage::max_payload_bytes + 1, ' ')}, 2}};
  EXPECT_FALSE(database->add_events(events, {alert_on_everything}));
  EXPECT_TRUE(database->find_events({}).value().events.empty());
  EXPECT_THAT(alerts(), FieldsAre(0, 0));

  events[1].text.clear();
  for (int time = 0; time < 2; ++time) ASSERT_TRUE(database->add_events(events, {alert_on_everything}));
  EXPECT_THAT(alerts(), FieldsAre(2, 2));
  EXPECT_EQ(AlertTable(*database).trim({.pending = 1}, {}, utc_now()).value(), 1);
  EXPECT_EQ(AlertTable(*database).for_broker(9).value().at(0).camera, "yard");
}

TEST_P(Contract, ACoolDownOutlivesARestartAndCopesWithEventsOutOfOrder) {
  const auto fires = [&](const char* camera, std::chrono::seconds time) {
    const auto database = open();
    Entry event({.camera = camera, .time = UtcTime(time)});
    database->add_events({&event, 1}, {alert_on_everything}).value();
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
  const auto database = open();
  std::vector<Entry> earlier({gate_event("motion.start", at(1)), gate_event("object.start", at(2), 1),
                              gate_event("zone.enter", at(3), 1, ":a"), gate_event("zone.enter", at(4), 1, ":b"),
                              gate_event("zone.exit", at(5), 1, ":b"), gate_event("line.cross", at(3), 1),
                              gate_event("object.start", at(6), 2), gate_event("object.end", at(7), 2),
                              gate_event("sighting", at(8))});
  ASSERT_TRUE(database->add_events(earlier));
  std::vector<Entry> own{gate_event("motion.start", at(50)), gate_event("object.start", at(51), 3)};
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
  const auto add = [&](std::vector<Entry> events) {
    for (Entry& event : events) event.epoch = old.epoch;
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

TEST_P(Contract, AFinishedTrackComesBackWholeAndGoesWithItsEnd) {
  const events::TrackSummary summary{
      at(5), {{at(5), {0.25F, 0.5F, 0.1F, 0.2F}}, {at(90), {0.75F, 0.5F, 0.1F, 0.2F}}}, {"門"}, {"door"}};
  std::vector<Entry> ends{gate_event("object.end", at(100), 1)};
  ends[0].summary = std::make_shared<events::TrackSummary>(summary);
  const auto database = open();
  ASSERT_TRUE(database->spool()->add(ends));
  ends = database->spool()->oldest(9, Spool::Sightings::included).value();
  ASSERT_TRUE(database->add_events(ends));
  EXPECT_EQ(*database->find_tracks({}).value().events.at(0).summary, summary);
  prune(*database, {.event_age = 1s}, at(5000));
  EXPECT_TRUE(database->find_tracks({}).value().events.empty());
}

TEST_P(Contract, ATrackThatACrashCutShortIsPutTogetherFromItsEvents) {
  const auto database = open_with({gate_event("object.start", at(2), 1), gate_event("object.start", at(3), 2),
                                   gate_event("zone.enter", at(4), 1, "porch")});
  ASSERT_TRUE(database->end_earlier_runs(100));
  const events::Event end = database->find_tracks({}).value().events.at(0);
  EXPECT_EQ(std::tuple(end.track->id, end.summary->start, end.summary->path.size()), std::tuple(1, at(2), 2));
  EXPECT_THAT(end.summary->zones, ElementsAre("porch"));
}

}  // namespace
}  // namespace watchword::store
