#include "vision/rules/rules.hpp"

#include <gmock/gmock.h>

#include "base/format.hpp"
#include "vision/testing.hpp"

namespace watchword::vision {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;

class RuleEvents : public ::testing::Test {
 protected:
  /// One track stands at each place for a second. Returns the events that this raised.
  std::vector<std::string> stand(const std::vector<Point>& feet, bool confirmed = true) {
    events.clear();
    for (const Point foot : feet) {
      const Box box{foot.x - 0.04F, foot.y - 0.2F, 0.08F, 0.2F};
      const MediaTime now = staged::at_second(++second);
      const TrackReport track{{1, confirmed ? label : "unknown", 0.9F, box, confirmed}, box, now};
      std::ranges::move(rules.update(settings, std::array{track}, now, picture), std::back_inserter(events));
    }
    return staged::describe(events);
  }

  std::vector<std::string> vanish() {
    return staged::describe(rules.update(settings, {}, staged::at_second(++second), picture));
  }

  /// Of the last events: each one's second, label, and the hundredths of the picture at which it stands.
  std::vector<std::string> moments() const {
    std::vector<std::string> told;
    told.reserve(events.size());
    for (const events::Event& event : events) {
      told.push_back(formatted("{:g} {} {:.0f}", to_seconds(event.media_time), event.track->label,
                               100 * event.track->box.foot().x));
    }
    return told;
  }

  const media::Size picture{640, 360};
  std::vector<events::Event> events;
  const config::Line door{"door", {0.5F, 0.3F}, {0.5F, 0.7F}};
  const config::Zone porch{"porch", {{0.5F, 0.5F}, {1, 0.5F}, {1, 1}, {0.5F, 1}}, std::chrono::seconds(3)};
  config::Vision settings;
  Rules rules;
  std::string label = "person";
  int second = 0;
};

TEST_F(RuleEvents, LeftAndRightAreTheViewersForALineDrawnDownwards) {
  settings.lines = {door};
  EXPECT_THAT(stand({{0.4F, 0.5F}, {0.6F, 0.5F}, {0.4F, 0.5F}}),
              ElementsAre("object.start", "line.cross left_to_right", "line.cross right_to_left"));
  std::swap(settings.lines[0].from, settings.lines[0].to);
  EXPECT_THAT(stand({{0.4F, 0.5F}, {0.6F, 0.5F}}), ElementsAre("line.cross right_to_left"));
}

TEST_F(RuleEvents, WobblingOnALineIsOneCrossing) {
  settings.lines = {door};
  EXPECT_THAT(stand({{0.4F, 0.5F}, {0.51F, 0.5F}, {0.49F, 0.5F}, {0.51F, 0.5F}, {0.49F, 0.5F}, {0.6F, 0.5F}}),
              ElementsAre("object.start", "line.cross left_to_right"));
}

TEST_F(RuleEvents, GoingRoundTheEndOfALineIsNoCrossing) {
  settings.lines = {door};
  EXPECT_THAT(stand({{0.4F, 0.5F}, {0.49F, 0.8F}, {0.51F, 0.8F}, {0.6F, 0.5F}}), ElementsAre("object.start"));
}

TEST_F(RuleEvents, MovingALineOverATrackIsNoCrossing) {
  settings.lines = {door};
  stand({{0.4F, 0.5F}});
  settings.lines[0].from.x = settings.lines[0].to.x = 0.2F;
  EXPECT_THAT(stand({{0.4F, 0.5F}}), IsEmpty());
}

TEST_F(RuleEvents, AVisitIsOneEntryOneDwellAndOneExit) {
  settings.zones = {porch};
  EXPECT_THAT(stand({{0.3F, 0.7F}, {0.6F, 0.7F}, {0.49F, 0.7F}, {0.51F, 0.7F}}),
              ElementsAre("object.start", "zone.enter porch"));
  EXPECT_THAT(stand({{0.6F, 0.7F}, {0.6F, 0.7F}, {0.3F, 0.7F}}), ElementsAre("zone.dwell porch", "zone.exit porch"));
}

TEST_F(RuleEvents, AThingCutOffByTheBorderIsInAZoneDrawnToIt) {
  settings.zones = {porch};
  EXPECT_THAT(stand({{0.7F, 1}}), ElementsAre("object.start", "zone.enter porch"));
}

TEST_F(RuleEvents, ANarrowZoneIsEnteredByStayingInIt) {
  settings.zones = {{"step", {{0.49F, 0}, {0.51F, 0}, {0.51F, 1}, {0.49F, 1}}}};
  EXPECT_THAT(stand({{0.5F, 0.5F}, {0.5F, 0.5F}}), ElementsAre("object.start", "zone.enter step"));
}

TEST_F(RuleEvents, AnOpenZoneIsLeftWhenTheTrackEndsOrTheZoneIsRemoved) {
  settings.zones = {porch};
  stand({{0.7F, 0.7F}});
  EXPECT_THAT(vanish(), ElementsAre("zone.exit porch", "object.end"));
  stand({{0.7F, 0.7F}});
  settings.zones.clear();
  EXPECT_THAT(stand({{0.7F, 0.7F}}), ElementsAre("zone.exit porch"));
}

TEST_F(RuleEvents, WhatATrackDidBeforeItWasConfirmedKeepsItsOwnTimeAndBox) {
  settings.lines = {door};
  settings.zones = {porch};
  EXPECT_THAT(stand({{0.4F, 0.6F}, {0.6F, 0.6F}}, false), IsEmpty());
  EXPECT_THAT(stand({{0.8F, 0.6F}}), ElementsAre("object.start", "zone.enter porch", "line.cross left_to_right"));
  EXPECT_THAT(moments(), ElementsAre("1 person 40", "2 person 60", "2 person 60"));
}

TEST_F(RuleEvents, AThingThatHasLongStoodInAZoneStartsWhenItMoves) {
  settings.zones = {porch};
  stand(std::vector<Point>(99, {0.7F, 0.7F}), false);
  EXPECT_THAT(stand({{0.8F, 0.7F}}), ElementsAre("object.start", "zone.enter porch", "zone.dwell porch"));
  EXPECT_THAT(moments(), ::testing::Each("100 person 80"));
}

TEST_F(RuleEvents, RenamingAZoneLeavesAVisitWholeAndNamesTheNext) {
  settings.zones = {porch};
  stand({{0.7F, 0.7F}});
  settings.zones[0].name = "step";
  EXPECT_THAT(stand({{0.7F, 0.7F}}), IsEmpty());
  EXPECT_THAT(stand({{0.3F, 0.7F}, {0.7F, 0.7F}}), ElementsAre("zone.exit porch", "zone.enter step"));
}

TEST_F(RuleEvents, SwappingTwoZonesNamesRaisesNothing) {
  settings.zones = {porch, {"road", {{0, 0}, {0.2F, 0}, {0.2F, 0.2F}}}};
  stand({{0.7F, 0.7F}});
  std::swap(settings.zones[0].name, settings.zones[1].name);
  EXPECT_THAT(stand({{0.7F, 0.7F}}), IsEmpty());
}

TEST_F(RuleEvents, RenamingALineLosesNoCrossing) {
  settings.lines = {door};
  stand({{0.4F, 0.5F}});
  settings.lines[0].name = "gate";
  ASSERT_THAT(stand({{0.6F, 0.5F}}), ElementsAre("line.cross left_to_right"));
  EXPECT_EQ(events[0].line, "gate");
}

TEST_F(RuleEvents, TheHeadingIsTheSameHoweverTheLineIsDrawn) {
  settings.lines = {door, {"turned", door.to, door.from}, {"flat", {0.3F, 0.5F}, {0.7F, 0.5F}}};
  const auto headings = [&](Point foot) {
    stand({foot});
    std::vector<std::string> found;
    std::ranges::transform(events, std::back_inserter(found), &events::Event::heading);
    return found;
  };
  stand({{0.4F, 0.4F}});
  EXPECT_THAT(headings({0.6F, 0.4F}), ElementsAre("right", "right"));
  EXPECT_THAT(headings({0.6F, 0.6F}), ElementsAre("down"));
  EXPECT_THAT(headings({0.4F, 0.6F}), ElementsAre("left", "left"));
  EXPECT_THAT(headings({0.4F, 0.4F}), ElementsAre("up"));
}

TEST_F(RuleEvents, WhatATrackDidLongBeforeItWasConfirmedIsForgotten) {
  settings.lines = {door};
  settings.zones = {porch};
  stand({{0.4F, 0.6F}, {0.6F, 0.6F}}, false);
  stand(std::vector<Point>(40, {0.4F, 0.6F}), false);
  EXPECT_THAT(stand({{0.4F, 0.6F}}), ElementsAre("object.start"));
}

TEST_F(RuleEvents, AZoneOrLineForOtherLabelsRaisesNothing) {
  settings.lines = {door};
  settings.zones = {porch};
  settings.lines[0].labels = settings.zones[0].labels = {"car"};
  stand({{0.4F, 0.6F}, {0.6F, 0.6F}}, false);
  EXPECT_THAT(stand({{0.6F, 0.6F}, {0.4F, 0.6F}}), ElementsAre("object.start"));
  EXPECT_THAT(stand(std::vector<Point>(9, {0.6F, 0.6F})), IsEmpty());
  EXPECT_THAT(vanish(), ElementsAre("object.end"));
}

TEST_F(RuleEvents, WhatATrackDidBeforeItHadItsLabelCountsForThatLabel) {
  settings.lines = {door};
  settings.zones = {porch};
  settings.lines[0].labels = settings.zones[0].labels = {"car", "person"};
  stand({{0.4F, 0.6F}, {0.6F, 0.6F}}, false);
  EXPECT_THAT(stand({{0.8F, 0.6F}}), ElementsAre("object.start", "zone.enter porch", "line.cross left_to_right"));
}

TEST_F(RuleEvents, AVisitBeginsWhenTheLabelFitsAndStaysWholeIfItChangesAgain) {
  settings.zones = {porch};
  settings.zones[0].labels = {"car"};
  label = "truck";
  EXPECT_THAT(stand({{0.7F, 0.7F}}), ElementsAre("object.start"));
  label = "car";
  EXPECT_THAT(stand({{0.7F, 0.7F}}), ElementsAre("zone.enter porch"));
  label = "truck";
  EXPECT_THAT(stand({{0.7F, 0.7F}, {0.3F, 0.7F}, {0.7F, 0.7F}}), ElementsAre("zone.exit porch"));
}

TEST_F(RuleEvents, ATrackThatIsNeverConfirmedRaisesNothing) {
  settings.zones = {porch};
  EXPECT_THAT(stand({{0.7F, 0.7F}}, false), IsEmpty());
  EXPECT_THAT(vanish(), IsEmpty());
}

}  // namespace
}  // namespace watchword::vision
