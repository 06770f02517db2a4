#include <gmock/gmock.h>

#include "events/describe.hpp"

namespace watchword::events {
namespace {

TEST(EventTypes, TheTableIsInTheOrderOfTheEnum) {
  EXPECT_EQ(name_of(Type::object_start), "object.start");
  EXPECT_EQ(name_of(Type::speech), "speech");
  EXPECT_EQ(parse_type("camera.offline"), Type::camera_offline);
  EXPECT_EQ(parse_type("zone"), std::nullopt);
  EXPECT_EQ(group_of(Type::zone_dwell), "zone");
}

TEST(TrackSummary, AThinnedPathKeepsItsEndsAndItsTurn) {
  const auto point = [](int step) {
    return PathPoint{from_epoch_ms(step * 100), {(700 - std::abs(700 - step)) / 1000.0F, 0.5F, 0.1F, 0.2F}};
  };
  TrackSummary summary;
  for (int step = 0; step <= 1000; ++step) summary.add_point(point(step));
  EXPECT_EQ(summary.path.size(), TrackSummary::most_points);
  EXPECT_THAT(summary.path, ::testing::IsSupersetOf({point(0), point(700), point(1000)}));
}

TEST(Event, ShowsOnlyWhatAppliesToIt) {
  const Event event{.camera = "gate", .type = Type::zone_enter, .track = TrackView{4, "unknown"}, .zone = "porch"};
  EXPECT_EQ(to_json(event, describe_event), Json::parse(R"({
    "id": 0, "camera": "gate", "type": "zone.enter", "time": "1970-01-01T00:00:00.000Z", "track": 4,
    "label": "unknown", "score": 0, "box": [0, 0, 0, 0], "zone": "porch"})"));
  EXPECT_EQ(summarise(event), "gate: something entered porch");
}

}  // namespace
}  // namespace watchword::events
