#include "review/mode_rules.hpp"

#include "config/alert_settings.hpp"
#include "config/testing.hpp"

namespace watchword::review {
namespace {

using ::testing::ElementsAre;
using ::testing::Field;
using ::testing::HasSubstr;

class Modes : public config::ConfigFile {
 protected:
  config::Configuration with(const std::string& modes) const {
    return good(read(R"(
cameras:
  gate: {url: "rtsp://camera/a", zones: {porch: {polygon: [[0, 0], [1, 0], [1, 1]]}}}
  shed: {url: "rtsp://camera/b"}
alerts:
  modes: )" + modes + "\n"));
  }
};

TEST_F(Modes, AWindowReplacesAnEarlierChoiceUnlessThatIsHeld) {
  const auto modes = config::complete_modes(with("{Night: {schedule: {from: 10pm, to: 6am}}}").alerts().modes);
  const auto in_force = [&](const char* mode, const char* chosen, const char* now, bool held = false) {
    return mode_in_force(modes, "Europe/Berlin", {mode, *parse_rfc3339(chosen), held}, *parse_rfc3339(now)).name;
  };
  const char* evening = "2026-03-28T18:00:00+01:00";
  EXPECT_EQ(in_force("home", evening, "2026-03-28T21:59:00+01:00"), "home");
  EXPECT_EQ(in_force("home", evening, "2026-03-28T22:00:00+01:00"), "night");
  // The clocks go forward in this night.
  EXPECT_EQ(in_force("home", evening, "2026-03-29T05:59:00+02:00"), "night");
  EXPECT_EQ(in_force("home", evening, "2026-03-29T06:00:00+02:00"), "home");
  EXPECT_EQ(in_force("home", "2026-03-28T23:00:00+01:00", "2026-03-29T01:00:00+01:00"), "home");
  EXPECT_EQ(in_force("away", evening, "2026-04-05T23:00:00+02:00", true), "away");
  EXPECT_EQ(in_force("removed", evening, evening, true), "away");
}

TEST_F(Modes, LabelsCamerasAndZonesDecideAndAZoneSilencesNoCameraThatLacksIt) {
  const auto configuration =
      with("{night: {labels: 'Person, car', zones: porch}, work: {cameras: shed, triggers: no}}");
  const auto modes = config::complete_modes(configuration.alerts().modes);
  const auto alerts = [&](const char* mode, const char* camera, const events::Visitor& visitor) {
    return is_alerting(modes.at(mode), configuration, {.camera = camera}, &visitor);
  };
  const events::Visitor person{.label = "person"};
  EXPECT_TRUE(alerts("away", "gate", person));
  EXPECT_FALSE(alerts("away", "gate", {.label = "car"}));
  EXPECT_FALSE(alerts("home", "gate", person));
  EXPECT_FALSE(alerts("night", "gate", person));
  EXPECT_TRUE(alerts("night", "gate", {.label = "car", .zones = {"porch"}}));
  EXPECT_TRUE(alerts("night", "shed", person));
  EXPECT_FALSE(alerts("work", "gate", person));

  const auto hears = [&](const char* mode, events::Type type) {
    return is_alerting(modes.at(mode), configuration, {.type = type}, nullptr);
  };
  EXPECT_TRUE(hears("home", events::Type::trigger) && hears("home", events::Type::watchword));
  EXPECT_FALSE(hears("work", events::Type::trigger) || hears("away", events::Type::speech));
}

TEST_F(Modes, ANameThatIsNotThereIsAProblem) {
  EXPECT_THAT(mode_problems(with("{home: {no_recording: Gate}}")), ElementsAre());
  EXPECT_THAT(mode_problems(with("{a: {no_listening: kitchen}, b: {zones: lawn}, c: {labels: giraffe}}")),
              ElementsAre(Field(&Problem::message, HasSubstr("kitchen")), Field(&Problem::message, HasSubstr("lawn")),
                          Field(&Problem::message, HasSubstr("giraffe"))));
}

}  // namespace
}  // namespace watchword::review
