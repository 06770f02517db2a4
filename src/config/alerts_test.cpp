#include <nlohmann/json.hpp>

#include "config/alert_settings.hpp"
#include "config/testing.hpp"

namespace watchword::config {
namespace {

using ::testing::HasSubstr;

class AlertSettings : public ConfigFile {
 protected:
  static constexpr auto receivers = R"(alerts:
  webhooks:
    home: {url: 'https://me:hunter2@home.example/hook', secret: whsec_aHVudGVyMg==}
  mqtt: {url: broker.example, username: me, password: hunter2}
)";

  static std::string rule_with(const std::string& settings) {
    return "alerts:\n  rules:\n    night: {" + settings + "}\n";
  }

  nlohmann::json spelled(const std::string& settings) const {
    return good(read(rule_with(settings))).describe_alerts()["rules"]["night"];
  }

  static Result<Configuration> patch(const Result<Configuration>& before, const std::string& text) {
    return good(before).patch_alerts(nlohmann::json::parse(text));
  }

  Configuration restart(const Result<Configuration>& before, const std::string& yaml) const {
    return good(good(read(yaml)).with_saved_changes(good(before).saved_changes()));
  }
};

TEST_F(AlertSettings, SchedulesAreReadAsPeopleTypeThem) {
  const auto clean =
      spelled("schedule: [{days: [fri, sat, sun, mon], from: '22:00', to: '06:30'}], time_zone: America/New_York");
  EXPECT_EQ(clean["schedule"], R"([{"days": ["mon", "fri", "sat", "sun"], "from": "22:00", "to": "06:30"}])"_json);
  for (const std::string window :
       {"days: Fri-Mon, from: 10pm, to: 6:30 a.m.", "days: 'Friday – Monday', from: 22, to: 6.30",
        "days: 'weekends, Mo, fri', from: '22:00:00', to: 0630"}) {
    EXPECT_EQ(spelled("schedule: {" + window + "}, time_zone: america/new york"), clean) << window;
  }
}

TEST_F(AlertSettings, AMistakeNamesItsCause) {
  for (const auto& [settings, cause] : {std::pair{"schedule: {from: 25:00}", "time of day"},
                                        {"schedule: {days: t}", "takes days"},
                                        {"time_zone: Berlin", "Europe/Berlin"},
                                        {"types: [zone.entered]", "zone.enter,"},
                                        {"webhooks: [home]", "no webhook \"home\""},
                                        {"zones: [porch], types: [object.start]", "can never fire"},
                                        {"labels: [person], phrases: [help]", "can never fire"}}) {
    EXPECT_THAT(bad(read(rule_with(settings))).message, ::testing::AllOf(HasSubstr("line 3"), HasSubstr(cause)));
  }
}

TEST_F(AlertSettings, SecretsAreNeverShownAndSurviveBeingSentBack) {
  const Configuration before = good(read(receivers));
  EXPECT_EQ(before.alerts().webhooks.at("home").key, "hunter2");
  const std::string shown = before.describe_alerts().dump();
  EXPECT_FALSE(shown.contains("hunter2") || shown.contains("whsec")) << shown;

  const Configuration after = good(patch(before, shown));
  EXPECT_EQ(after.alerts().webhooks, before.alerts().webhooks);
  EXPECT_EQ(after.alerts().mqtt, before.alerts().mqtt);
  EXPECT_EQ(after.saved_changes(), before.saved_changes());
}

TEST_F(AlertSettings, APasswordDoesNotFollowToAnotherHost) {
  EXPECT_EQ(bad(patch(read(receivers), R"({"mqtt": {"url": "other.example"}})")).param, "mqtt.password");
  EXPECT_EQ(bad(patch(read(receivers), R"({"webhooks": {"home": {"url": "https://me:***@other.example/"}}})")).param,
            "webhooks.home.url");
  EXPECT_EQ(
      good(patch(read(receivers), R"({"mqtt": {"url": "other.example", "password": null}})")).alerts().mqtt->password,
      "");
}

TEST_F(AlertSettings, EachRuleKeepsItsLastChange) {
  const std::string file = "alerts:\n  rules:\n    a.b: {cooldown: 1s}\n    gone:\n    edited: {cooldown: ";
  const auto changed = patch(read(file + "1s}"), R"({"rules": {"a.b": {"enabled": false}, "gone": null, "new": {},
                                                               "edited": {"cooldown": 2}}})");
  EXPECT_EQ(restart(changed, file + "3s}").describe_alerts()["rules"], R"({
      "a.b": {"enabled": false, "cooldown": "1s"}, "edited": {"enabled": true, "cooldown": "3s"},
      "new": {"enabled": true, "cooldown": "30s"}})"_json);
}

TEST_F(AlertSettings, AWebhookStaysWhileARuleNamesIt) {
  const auto named = patch(read(receivers), R"({"rules": {"night": {"webhooks": ["home"]}}})");
  EXPECT_THAT(bad(patch(named, R"({"webhooks": {"home": null}})")).message, HasSubstr("still names"));
  EXPECT_THAT(restart(named, "").warnings(), ::testing::Contains(HasSubstr("no webhook \"home\"")));
}

}  // namespace
}  // namespace watchword::config
