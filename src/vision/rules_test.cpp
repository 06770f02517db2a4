#include "vision/rules.hpp"

#include <gmock/gmock.h>

#include "vision/testing.hpp"

namespace watchword::vision {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;

class RuleEvents : public ::testing::Test {
 protected:
  /// One track stands at each place for a second. Returns the events that this raised.
  std::vector<std::string> stand(const std::vector<Point>& feet, bool confirmed = true) {
    std::vector<Event> events;
    for (const Point foot : feet) {
      const TrackReport track{{1, "person", 0.9F, {foot.x - 0.04F, foot.y - 0.2F, 0.08F, 0.2F}, confirmed}, foot};
      std::ranges::move(rules.update(settings, std::array{track}, staged::at_second(++second)),
                        std::back_inserter(events));
    }
    return staged::describe(events);
  }

  std::vector<std::string> vanish() {
    return staged::describe(rules.update(settings, {}, staged::at_second(++second)));
  }

  const Line door{"door", {0.5F, 0.3F}, {0.5F, 0.7F}};
  const Zone porch{"porch", {{0.5F, 0.5F}, {1, 0.5F}, {1, 1}, {0.5F, 1}}, std::chrono::seconds(3)};
  Settings settings;
  Rules rules;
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

TEST_F(RuleEvents, WhatATrackDidJustBeforeItWasConfirmedIsRaisedThen) {
  settings.lines = {door};
  settings.zones = {porch};
  EXPECT_THAT(stand({{0.4F, 0.6F}, {0.6F, 0.6F}}, false), IsEmpty());
  EXPECT_THAT(stand({{0.6F, 0.6F}}), ElementsAre("object.start", "zone.enter porch", "line.cross left_to_right"));
}

TEST_F(RuleEvents, WhatATrackDidLongBeforeItWasConfirmedIsForgotten) {
  settings.lines = {door};
  settings.zones = {porch};
  stand({{0.4F, 0.6F}, {0.6F, 0.6F}}, false);
  stand(std::vector<Point>(20, {0.4F, 0.6F}), false);
  EXPECT_THAT(stand({{0.4F, 0.6F}}), ElementsAre("object.start"));
}

TEST_F(RuleEvents, ATrackThatIsNeverConfirmedRaisesNothing) {
  settings.zones = {porch};
  EXPECT_THAT(stand({{0.7F, 0.7F}}, false), IsEmpty());
  EXPECT_THAT(vanish(), IsEmpty());
}

}  // namespace
}  // namespace watchword::vision
