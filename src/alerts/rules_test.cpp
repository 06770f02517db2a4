#include "alerts/rules.hpp"

#include <gmock/gmock.h>

namespace watchword::alerts {
namespace {

using namespace std::chrono_literals;
using ::testing::HasSubstr;

bool is_on(const config::AlertRule& rule, const char* time) {
  return is_on_schedule(rule, parse_rfc3339(time).value());
}

TEST(Schedule, AWindowPastMidnightBelongsToTheDayOnWhichItStarts) {
  const config::AlertRule sunday_night{.schedule = {{0x40, 22h, 6h}}, .time_zone = "Asia/Kolkata"};
  EXPECT_FALSE(is_on(sunday_night, "2026-01-04T05:00:00+05:30"));
  EXPECT_FALSE(is_on(sunday_night, "2026-01-04T21:59:59.999+05:30"));
  EXPECT_TRUE(is_on(sunday_night, "2026-01-04T22:00:00+05:30"));
  EXPECT_TRUE(is_on(sunday_night, "2026-01-05T05:59:59.999+05:30"));
  EXPECT_FALSE(is_on(sunday_night, "2026-01-05T06:00:00+05:30"));
  EXPECT_FALSE(is_on(sunday_night, "2026-01-05T23:00:00+05:30"));
}

TEST(Schedule, FollowsTheWallClockThroughDaylightSaving) {
  const config::AlertRule rule{.schedule = {{.from = 2h, .to = 3h}}, .time_zone = "Europe/Berlin"};
  EXPECT_FALSE(is_on(rule, "2026-03-29T01:30:00Z"));  // That hour is skipped,
  EXPECT_TRUE(is_on(rule, "2026-10-25T00:30:00Z"));   // and here it comes twice.
  EXPECT_TRUE(is_on(rule, "2026-10-25T01:30:00Z"));
  EXPECT_FALSE(is_on(rule, "2026-10-25T02:00:00Z"));
}

TEST(Rules, PhrasesAreWholeWordsInAnyCase) {
  const config::AlertRule rule{.phrases = {"Open the gate", "café"}};
  const auto hears = [&](const char* text) { return matches(rule, {.type = events::Type::speech, .text = text}); };
  EXPECT_TRUE(hears("Please, OPEN the gate!") && hears("the cafe"));
  EXPECT_FALSE(hears("open the gateway") || hears("the gate is open") || hears(""));
}

TEST(Rules, ZonesAndLinesAreOneFilter) {
  const config::AlertRule rule{.labels = {"Person"}, .zones = {"porch"}, .lines = {"door"}};
  const events::TrackView person{.label = "person"};
  EXPECT_TRUE(matches(rule, {.track = person, .zone = "porch"}) && matches(rule, {.track = person, .line = "door"}));
  EXPECT_FALSE(matches(rule, {.track = person, .zone = "door"}) || matches(rule, {.track = person}));
  EXPECT_FALSE(matches(rule, {.track = events::TrackView{.label = "cat"}, .zone = "porch"}));
}

TEST(Rules, OneThatCanNeverMatchSaysWhy) {
  std::vector<config::Camera> cameras(2);
  cameras[0].id = "gate";
  cameras[0].analysis.vision.labels = {"person", "parcel"};
  cameras[1].id = "yard";
  cameras[1].analysis.vision.labels = {"car"};
  cameras[1].analysis.vision.zones = {{.name = "porch"}};
  const ModelLabels model = [](const std::string&) { return std::vector<std::string>{"person", "car"}; };
  const auto problem = [&](const config::AlertRule& rule) { return find_problem(rule, cameras, model); };

  EXPECT_EQ(problem({}), "");
  EXPECT_EQ(problem({.labels = {"Car"}, .zones = {"porch"}}), "");
  EXPECT_EQ(find_problem({.labels = {"parcel"}}, cameras), "") << "no model is loaded yet";
  EXPECT_THAT(problem({.labels = {"parcel"}}), HasSubstr("model has no label \"parcel\""));
  EXPECT_THAT(problem({.cameras = {"gate"}, .labels = {"car"}}), HasSubstr("looks for \"car\""));
  EXPECT_THAT(problem({.cameras = {"shed"}}), HasSubstr("no camera \"shed\""));
  EXPECT_THAT(problem({.cameras = {"gate"}, .zones = {"porch"}}), HasSubstr("zone \"porch\""));
  EXPECT_THAT(problem({.lines = {"door"}}), HasSubstr("line \"door\""));
  EXPECT_THAT(problem({.labels = {"person"}, .zones = {"porch"}}), HasSubstr("\"porch\" reports none of its labels"));
  for (const config::AlertRule& rule : std::vector<config::AlertRule>{
           {.types = {"zone.dwell"}}, {.types = {"line.cross"}}, {.types = {"speech", "watchword"}}}) {
    EXPECT_THAT(problem(rule), HasSubstr("passes all its filters"));
  }
  cameras[0].analysis.vision.region.enabled = cameras[0].analysis.vision.sweep.enabled = false;
  EXPECT_THAT(problem({.cameras = {"gate"}, .labels = {"person"}}), HasSubstr("switched off"));
}

TEST(Rules, OneWhoseZoneOrLineIsForOtherLabelsCanNeverMatch) {
  std::vector<config::Camera> cameras(1);
  cameras[0].analysis.vision.zones = {{.name = "drive", .labels = {"car"}}};
  cameras[0].analysis.vision.lines = {{.name = "door", .labels = {"person"}}};
  const auto problem = [&](const config::AlertRule& rule) { return find_problem(rule, cameras); };

  EXPECT_EQ(problem({.zones = {"drive"}}), "");
  EXPECT_EQ(problem({.labels = {"car", "dog"}, .zones = {"drive"}}), "");
  EXPECT_EQ(problem({.labels = {"person"}, .zones = {"drive"}, .lines = {"door"}}), "");
  EXPECT_THAT(problem({.labels = {"person"}, .zones = {"drive"}}), HasSubstr("zone \"drive\" reports none"));
  EXPECT_THAT(problem({.labels = {"car"}, .lines = {"door"}}), HasSubstr("line \"door\" reports none"));
  EXPECT_THAT(problem({.types = {"zone.enter"}, .labels = {"person"}}), HasSubstr("passes all its filters"));
}

}  // namespace
}  // namespace watchword::alerts
