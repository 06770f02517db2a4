#include "alerts/rules.hpp"

#include <gmock/gmock.h>

namespace watchword::alerts {
namespace {

using namespace std::chrono_literals;
using ::testing::ElementsAre;
using ::testing::IsEmpty;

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
  const auto hears = [&](const char* text) { return matches(rule, {.type = "speech", .text = text}); };
  EXPECT_TRUE(hears("Please, OPEN the gate!") && hears("the cafe"));
  EXPECT_FALSE(hears("open the gateway") || hears("the gate is open") || hears(""));
}

TEST(Rules, ZonesAndLinesAreOneFilter) {
  const config::AlertRule rule{.labels = {"Person"}, .zones = {"porch"}, .lines = {"door"}};
  const store::EventTrack person{.label = "person"};
  EXPECT_TRUE(matches(rule, {.track = person, .zone = "porch"}) && matches(rule, {.track = person, .line = "door"}));
  EXPECT_FALSE(matches(rule, {.track = person, .zone = "door"}) || matches(rule, {.track = person}));
  EXPECT_FALSE(matches(rule, {.track = store::EventTrack{.label = "cat"}, .zone = "porch"}));
}

TEST(Judge, TheCoolDownIsForEachCameraAndIsNotProlonged) {
  const config::Alerts alerts{.rules = {{"all", {.cooldown = 30s}}}};
  Judge judge;
  const auto fired = [&](const char* camera, const char* type, std::chrono::seconds time) {
    return judge.judge(alerts, {.camera = camera, .type = type, .time = UtcTime(time)});
  };
  EXPECT_THAT(fired("gate", "camera.online", 100s), ElementsAre("all"));
  EXPECT_THAT(fired("gate", "object.start", 100s), ElementsAre("all"));
  EXPECT_THAT(fired("yard", "object.start", 101s), ElementsAre("all"));
  EXPECT_THAT(fired("gate", "speech", 95s), IsEmpty());
  EXPECT_THAT(fired("gate", "zone.enter", 129s), IsEmpty());
  EXPECT_THAT(fired("gate", "camera.offline", 129s), ElementsAre("all"));
  EXPECT_THAT(fired("gate", "zone.exit", 130s), ElementsAre("all"));
  EXPECT_THAT(judge.record("all"), ::testing::FieldsAre(5, 2, UtcTime(130s)));
}

}  // namespace
}  // namespace watchword::alerts
