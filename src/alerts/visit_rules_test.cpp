#include "alerts/visit_rules.hpp"

#include <gmock/gmock.h>

#include "alerts/health_alerts.hpp"
#include "alerts/push/devices.hpp"
#include "alerts/rules.hpp"

namespace watchword::alerts {
namespace {

using namespace std::chrono_literals;
using Heard = std::vector<std::string>;

/// Keeps the records between revisions, as the database does.
class VisitAlerts : public ::testing::Test {
 protected:
  VisitAlerts() { set_rules(R"({"all": {"types": ["visit"]}})"); }

  void set_rules(const char* rules) {
    state.configuration = config::Configuration().patch_alerts({{"rules", Json::parse(rules)}}).value();
  }

  /// Each as "RECEIVER loud" or "RECEIVER quiet".
  Heard evaluate() {
    const Situation situation{
        std::make_shared<review::ModeState>(state), {state.configuration, "http://nvr", nullptr}, receivers};
    const VisitNews news = judge_visit(situation, visit, past);
    for (const auto& [name, record] : news.records) past.records[name] = record;
    Heard heard;
    for (const store::WebhookMessage& message : news.alert.messages) {
      data = Json::parse(message.payload)["data"];
      heard.push_back(message.webhook + (data["quiet"].get<bool>() ? " quiet" : " loud"));
    }
    return heard;
  }

  void begin_next_visit() {
    past = {.records_before = std::move(past.records)};
    ++visit.id;
  }

  review::ModeState state{.modes = config::complete_modes({}), .mode = {"away"}};
  std::vector<Receiver> receivers{{"chat", true}, {"hook", false}};
  events::Visit visit{.id = 1,
                      .camera = "gate",
                      .start = utc_now(),
                      .severity = events::Severity::alert,
                      .visitors = {{.track = 1, .label = "person", .alerting = true}},
                      .picture = {.rank = 10.1F}};
  VisitPast past;
  Json data;
  const Heard both{"chat loud", "hook loud"};
  const Heard quietly{"chat quiet"};
  const Heard nothing;
};

TEST_F(VisitAlerts, TwoRulesSendOneMessageWhichWordsAndClearlyBetterPicturesUpdate) {
  set_rules(R"({"all": {"types": ["visit"]}, "people": {"types": ["visit"], "labels": ["Person"]}})");
  EXPECT_EQ(evaluate(), both);
  visit.picture.rank = 10.13F;
  visit.visitors.push_back({.track = 2, .label = "person", .alerting = true});
  EXPECT_EQ(evaluate(), nothing);
  visit.picture.rank = 10.3F;
  EXPECT_EQ(evaluate(), quietly);
  visit.text = "left it behind the bin";
  EXPECT_EQ(evaluate(), quietly);
  EXPECT_THAT(data["text"].get<std::string>(), ::testing::EndsWith(": “left it behind the bin”"));
}

TEST_F(VisitAlerts, UpdatesAreBoundedAndTheLastWordsStillArrive) {
  evaluate();
  std::size_t updates = 0;
  for (int word = 0; word < 50; ++word) {
    visit.text += " more";
    updates += evaluate().size();
  }
  EXPECT_EQ(updates, most_word_updates);
  visit.lasts = false;
  EXPECT_EQ(evaluate(), quietly);
}

TEST_F(VisitAlerts, ARingIsHeardButNotEachPress) {
  evaluate();
  visit.triggers = {"doorbell"};
  for (const auto& [after, heard] : {std::pair{1s, Heard{"chat loud"}}, {3s, nothing}, {30s, Heard{"chat loud"}}}) {
    past.last_trigger = visit.start + after;
    EXPECT_EQ(evaluate(), heard);
  }
  state.snoozes[""] = utc_now() + 1h;
  past.last_trigger += 1min;
  EXPECT_EQ(evaluate(), nothing);
  state.snoozes.clear();
  EXPECT_EQ(evaluate(), nothing);
}

TEST_F(VisitAlerts, TheCooldownHidesOnlyAVisitorWhoWasToldOf) {
  evaluate();
  visit.visitors[0].absence = 1s;
  for (int cut = 0; cut < 2; ++cut) {
    begin_next_visit();
    EXPECT_EQ(evaluate(), nothing);
  }
  visit.visitors.push_back({.track = 2, .label = "person", .alerting = true});
  EXPECT_EQ(evaluate(), both);

  set_rules(R"({"porch": {"types": ["visit"], "zones": ["porch"]}})");
  begin_next_visit();
  EXPECT_EQ(evaluate(), nothing);
  begin_next_visit();
  visit.visitors[0].zones = {"porch"};
  EXPECT_EQ(evaluate(), both);
}

TEST_F(VisitAlerts, WhatCameAtHomeOrInASnoozeIsNotToldOfAfterwards) {
  set_rules(R"({"people": {"types": ["visit"], "labels": ["person"]}})");
  state.mode.name = "home";
  EXPECT_EQ(evaluate(), nothing);
  state.mode.name = "away";
  EXPECT_EQ(evaluate(), nothing);
  begin_next_visit();
  state.snoozes["gate"] = utc_now() + 1h;
  EXPECT_EQ(evaluate(), nothing);
  state.snoozes.clear();
  EXPECT_EQ(evaluate(), nothing);

  set_rules(R"({"always": {"types": ["visit"], "modes": ["Home"]}})");
  state.mode.name = "home";
  visit.visitors[0].alerting = false;
  EXPECT_EQ(evaluate(), both);
}

TEST_F(VisitAlerts, APhraseThatIsAlsoAWatchwordAlertsOnce) {
  set_rules(R"({"help": {"types": ["visit"], "phrases": ["help"]}})");
  EXPECT_EQ(evaluate(), nothing);
  visit.text = "Please help!";
  EXPECT_EQ(evaluate(), both);
  visit.watchwords = {"help"};
  EXPECT_EQ(evaluate(), quietly);

  const config::AlertRule raw{.phrases = {"help", "fire"}};
  EXPECT_TRUE(awaits_watchword(raw, {.type = events::Type::speech, .text = "Help!"}, {"HELP"}));
  EXPECT_FALSE(awaits_watchword(raw, {.type = events::Type::speech, .text = "Help, fire!"}, {"help"}));
}

TEST_F(VisitAlerts, DevicesNeedNoRuleAndALateVisitSaysItsDay) {
  state.configuration = config::Configuration().patch_alerts({{"time_zone", "Asia/Kolkata"}}).value();
  receivers = {{"hook"}, {" device a"}, {" device b", true, {access::Role::viewer, access::CameraSet{"yard"}}}};
  visit.start = parse_rfc3339("2020-01-02T20:00:00Z").value();
  EXPECT_EQ(evaluate(), Heard{" device a loud"});
  EXPECT_EQ(data["summary"], "gate, 2020-01-03 01:30, a person");
}

TEST(HoldOff, IgnoresABlipAndAddsUpAFlappingCamera) {
  HoldOff hold_off;
  UtcTime now;
  const auto pass = [&](int seconds, bool down) {
    std::map<std::string, Problem> present;
    if (down) present["gate"] = {};
    for (; seconds > 0; --seconds) hold_off.note(present, 30s, now += 1s);
    return hold_off.ripe(30s).size();
  };
  EXPECT_EQ(pass(20, true) + pass(60, false) + pass(20, true) + pass(10, false), 0U);
  EXPECT_EQ(pass(20, true), 1U);
  EXPECT_EQ(pass(60, false), 1U) << "the database has not taken it yet";
  hold_off.mark_stored("gate");
  EXPECT_EQ(pass(1, false), 0U);
}

TEST(PushServices, AreKnownByTheirWholeHost) {
  for (const char* known : {"https://fcm.googleapis.com/fcm/send/a:b", "https://web.push.apple.com/x",
                            "https://updates.push.services.mozilla.com/wpush/v2/x", "http://push.example:81/x"}) {
    EXPECT_TRUE(is_push_service(known, {"push.example:81"})) << known;
  }
  for (const char* other : {"http://fcm.googleapis.com/x", "https://fcm.googleapis.com@nas.example/", "",
                            "https://fcm.googleapis.com.example/", "https://nas.example#.push.apple.com/",
                            "https://nas.example/.push.apple.com/", "http://push.example:82/x"}) {
    EXPECT_FALSE(is_push_service(other, {"push.example:81"})) << other;
  }
}

}  // namespace
}  // namespace watchword::alerts
