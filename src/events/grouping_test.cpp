#include "events/grouping.hpp"

#include <gmock/gmock.h>

#include <random>

#include "base/format.hpp"
#include "events/describe.hpp"

namespace watchword::events {
namespace {

using ::testing::ElementsAre;

class Visits : public ::testing::Test {
 protected:
  static UtcTime at(double seconds) { return from_epoch_ms(std::llround((1000 + seconds) * 1000)); }

  Visit* raise(const Event& event) { return group(visits, {event}, {}); }

  Visit* raise(Type type, double time, std::int64_t track, const char* label = "person") {
    return raise({.type = type, .time = at(time), .track = TrackView{track, label}});
  }

  /// A sighting of each track in every second after `from`, up to `to`.
  void watch(int from, int to, const std::vector<TrackView>& tracks) {
    for (int second = from + 1; second <= to; ++second) {
      for (const TrackView& track : tracks) {
        const Event sighting{.time = at(second), .track = track};
        group(visits, {sighting, true}, {});
      }
    }
  }

  void walk(int from, int to, std::int64_t track, const char* label = "person", bool cut_short = false) {
    raise(Type::object_start, from, track, label);
    watch(from, to, {{track, label}});
    raise({.type = Type::object_end, .time = at(to), .track = TrackView{track, label}, .cut_short = cut_short});
  }

  void say(double time, int seconds) {
    raise({.type = Type::speech, .time = at(time), .words = {{"word", {}, std::chrono::seconds(seconds)}}});
  }

  /// Such as "0-10 alert a person".
  std::vector<std::string> story() const {
    std::vector<std::string> told;
    told.reserve(visits.size());
    for (const Visit& visit : visits) {
      told.push_back(formatted("{:.0f}-{:.0f} {} {}", to_seconds(visit.start - at(0)), to_seconds(visit.end - at(0)),
                               severity_names.at(std::to_underlying(visit.severity)), summarise(visit)));
    }
    return told;
  }

  std::list<Visit> visits;
};

TEST_F(Visits, TracksThatFollowCloselyAreOneAndAQuietSpellPartsThem) {
  walk(0, 10, 1, "dog");
  walk(25, 30, 2);
  walk(90, 95, 3, "car");
  walk(155, 160, 4, "unknown");
  EXPECT_THAT(story(),
              ElementsAre("0-30 alert a dog and a person", "90-95 activity a car", "155-160 activity something"));
}

TEST_F(Visits, OneWhoComesLaterIsNotHiddenByOneWhoStays) {
  raise(Type::object_start, 0, 1);
  watch(0, 30, {{1, "person"}});
  raise(Type::object_start, 30, 2);
  watch(30, 100, {{1, "person"}, {2, "person"}});
  raise(Type::object_start, 100, 3);
  watch(100, 110, {{1, "person"}, {3, "person"}});
  ASSERT_THAT(story(), ElementsAre("0-100 alert people", "100-110 alert people"));
  EXPECT_FALSE(visits.front().lasts);
  EXPECT_EQ(visits.back().visitors.at(0).absence, std::nullopt);
  EXPECT_EQ(visits.back().visitors.at(1).absence, std::chrono::seconds(1));
}

TEST_F(Visits, APersonWhomTheTrackerLosesStaysOneVisitor) {
  walk(0, 100, 1);
  walk(104, 150, 2);
  EXPECT_THAT(story(), ElementsAre("0-150 alert a person"));
}

TEST_F(Visits, APersonAfterLongTrafficGetsAVisitThatStartsWithThem) {
  walk(0, 200, 1, "car");
  walk(205, 210, 2);
  EXPECT_THAT(story(), ElementsAre("0-200 activity a car", "205-210 alert a person"));
}

TEST_F(Visits, AParkedCarEndsItsVisitAndMakesAnotherWhenItLeaves) {
  raise(Type::object_start, 0, 1, "car");
  watch(0, 15, {{1, "car"}});
  watch(15, 3000, {{.id = 1, .label = "car", .still = true}});
  watch(3000, 3010, {{1, "car"}});
  EXPECT_THAT(story(), ElementsAre("0-15 activity a car", "3001-3010 activity a car"));
}

TEST_F(Visits, APersonWhoSitsStillKeepsOneVisitGoingButOpensNoMore) {
  raise(Type::object_start, 0, 1);
  watch(0, 3000, {{.id = 1, .label = "person", .still = true}});
  raise(Type::zone_dwell, 3000, 1);
  EXPECT_THAT(story(), ElementsAre("0-299 alert a person"));
}

TEST_F(Visits, ARestartJoinsOnlyAVisitThatItCutShort) {
  walk(0, 70, 1, "person", true);
  raise({.type = Type::camera_online, .time = at(150)});
  walk(152, 160, 2);
  raise({.type = Type::camera_online, .time = at(175)});
  walk(190, 200, 3);
  EXPECT_THAT(story(), ElementsAre("0-160 alert a person", "190-200 alert a person"));
}

TEST_F(Visits, WordsThatComeLateFindTheirVisit) {
  walk(100, 110, 1);
  walk(300, 310, 2);
  const std::int64_t revision = visits.front().revision;
  say(105, 10);
  EXPECT_GT(visits.front().revision, revision);
  say(200, 2);
  say(290, 2);
  EXPECT_THAT(story(), ElementsAre("100-115 alert a person", "200-202 activity a voice", "290-310 alert a person"));
}

TEST_F(Visits, ThePictureShowsWhoMadeItAnAlertAtTheirClearest) {
  const auto portray = [&](double time, std::int64_t track, const char* label, float quality) {
    raise({.type = Type::object_start,
           .time = at(time),
           .track = TrackView{track, label},
           .portrait = std::make_shared<Portrait>(track, at(time), quality)});
    return to_seconds(visits.back().picture.time - at(0));
  };
  EXPECT_EQ(portray(1, 1, "car", 0.9F), 1);
  EXPECT_EQ(portray(2, 2, "person", 0.1F), 2);
  EXPECT_EQ(portray(3, 3, "person", 0.3F), 3);
  EXPECT_EQ(portray(4, 4, "person", 0.2F), 3);
  EXPECT_EQ(portray(5, 5, "bus", 1), 3);
}

TEST_F(Visits, AClockThatIsSetBackHidesNobody) {
  walk(5000, 5010, 1);
  walk(0, 10, 2);
  walk(100, 110, 3);
  EXPECT_THAT(story(), ElementsAre("0-10 alert a person", "100-110 alert a person", "5000-5010 alert a person"));
}

TEST_F(Visits, WhateverComesAndHoweverLateTheyAreBoundedAndApartAndHoldEveryone) {
  std::mt19937 random(7);  // NOLINT(bugprone-random-generator-seed): the same cases in every run.
  double now = 0;
  for (std::int64_t track = 1; track <= 3000; ++track) {
    now += random() % 20 == 0 ? 60 : track > 2000 ? 0.01 : random() % 8;
    const double time = now - (random() % 5 == 0 ? random() % 30 : 0);
    if (random() % 9 == 0) say(time - random() % 300, 1 + random() % 20);
    const bool is_person = random() % 2 == 0;
    const Visit* visit = raise(Type::object_start, time, track, is_person ? "person" : "car");
    ASSERT_NE(visit, nullptr);
    ASSERT_TRUE(!is_person || visit->severity == Severity::alert);
  }
  UtcTime last_end;
  for (const Visit& visit : visits) {
    EXPECT_GT(visit.start, last_end);
    EXPECT_GE(visit.end, visit.start);
    EXPECT_LE(visit.end - visit.start, std::chrono::minutes(7));
    EXPECT_LE(visit.visitors.size(), Visit::most_visitors);
    last_end = visit.end;
  }
}

}  // namespace
}  // namespace watchword::events
