#include <nlohmann/json.hpp>

#include "config/alert_settings.hpp"
#include "config/lists.hpp"
#include "config/testing.hpp"

namespace watchword::config {
namespace {

using nlohmann::json;
using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::SizeIs;
using namespace std::chrono_literals;

class Slip : public ConfigFile {
 protected:
  static constexpr auto corner = "[[0, 0], [0.3, 0], [0.3, 0.3]]";
  static constexpr auto middle = "[[0.4, 0.4], [0.6, 0.4], [0.6, 0.6]]";
  static constexpr auto whole_file = R"(storage:
  max_age: 14d
cameras:
  yard:
    url: rtsp://camera/yard
  # The neighbour's window.
  gate:
    url: rtsp://camera/main
    labels: person, car
    storage:
      max_age: 6 months
    privacy_masks:
      - [[0, 0], [0.3, 0], [0.3, 0.3]]
      - - [0.4, 0.4]
        - [0.6, 0.4]
        - [0.6, 0.6]
        - [0.4, 0.6]
)";

  Result<Configuration> reload(const Configuration& running, const std::string& yaml) const {
    return read(yaml).and_then([&](const Configuration& declared) { return running.reloaded(declared); });
  }

  Result<Configuration> restart(const Configuration& before, const std::string& yaml) const {
    return read(yaml).and_then([&](const Configuration& declared) {
      return declared.with_saved_changes(before.saved_changes(), before.file_outline());
    });
  }

  static Result<Configuration> with_mask(const Result<Configuration>& before, const std::string& mask) {
    return good(before).patch_camera("gate", {{"privacy_masks", json::parse("[" + mask + "]")}});
  }
};

TEST_F(Slip, AgesTakeWeeksMonthsAndYears) {
  using namespace std::chrono;
  const std::vector<std::pair<std::string, Duration>> cases{
      {"6 months", months(6)}, {"6mo", months(6)},    {"2 Weeks", days(14)}, {"1 year", years(1)},
      {"1d 12h", 36h},         {"1h30m", 90min},      {"6min", 6min},        {"14\u00A0days", days(14)},
      {"1.5y", months(18)},    {"1y 6mo", months(18)}};
  for (const auto& [typed, age] : cases) {
    const auto patched = good(read(gate_with(""))).patch_camera("gate", {{"storage", {{"max_age", typed}}}});
    EXPECT_EQ(gate(patched).recording.limits.max_age, age) << typed;
    EXPECT_EQ(good(read("storage:\n  max_age: " + typed)).server().storage.footage.max_age, age) << typed;
  }
}

TEST_F(Slip, AnAmbiguousQuantityIsRefusedWithTheFix) {
  for (const auto& [setting, fix] : {std::pair{"max_age: 6M", "write 6 months or 6min"},
                                     {"max_age: 6 m", "write 6 months or 6min"},
                                     {"max_age: 1y 6m", "write 6 months or 6min"},
                                     {"max_age: 1,5 years", "write 1.5,"},
                                     {"max_age: 1.000 days", "write 1000 or 1"},
                                     {"max_age: 1 000 days", "must be a duration"},
                                     {"max_size: 200Gb", "write 200GB"},
                                     {"max_size: 200 gigabits", "write 200GB"},
                                     {"max_size: 200G", "write 200GB, or 200GiB"},
                                     {"max_size: 1,5 GB", "write 1.5,"},
                                     {"max_size: 1.000GB", "write 1000 or 1"},
                                     {"max_size: 1,500 GB", "write 1500 or 1.5"},
                                     {"events: {max_count: 100.000}", "write 100000 or 100"},
                                     {"events: {max_count: 1.000.000}", "between thousands"}}) {
    EXPECT_THAT(bad(read(std::string("storage:\n  ") + setting)).message, HasSubstr(fix));
  }
  EXPECT_THAT(bad(read(gate_with("tracker: {max_gap: 2M}"))).message, HasSubstr("2min"));
  EXPECT_EQ(gate(read(gate_with("tracker: {max_gap: 1.125s}"))).analysis.vision.tracker.max_gap, 1125ms);
  EXPECT_EQ(good(read("storage: {max_size: 0.125 terabytes}")).server().storage.footage.max_bytes, 125'000'000'000U);
}

TEST_F(Slip, LabelsAreWhatWasMeant) {
  const auto meant = ElementsAre("person", "traffic light");
  for (const std::string typed :
       {"[Person, TRAFFIC_LIGHT]", "[“person”, ‘traffic light’]", "person; traffic light", "[person; traffic light]",
        "“person” “traffic light”", "person，traffic\u00A0light", "\n      -person\n      -traffic light",
        "\n      • person\n      • traffic light", "\n      person\n      traffic light",
        "\n      - person, traffic light", "|\n      person\n      traffic light", "person,\n      traffic light,"}) {
    EXPECT_THAT(gate(read(gate_with("labels: " + typed))).analysis.vision.labels, meant) << typed;
  }
  for (const std::string typed :
       {"Person;traffic light", "[\"person\", \"traffic light\"]", "- person\n- traffic light"}) {
    EXPECT_THAT(gate(good(read(gate_with(""))).patch_camera("gate", {{"labels", typed}})).analysis.vision.labels,
                meant);
    EXPECT_THAT(parse_labels({typed}), meant);
  }
  EXPECT_THAT(parse_labels({"NO-Hardhat"}), ElementsAre("NO-Hardhat"));
  EXPECT_THAT(bad(read(gate_with("labels: ;"))).message, HasSubstr("nothing but"));
}

TEST_F(Slip, WatchwordsAreWhatWasMeant) {
  const auto heard = [&](const std::string& typed) { return read(gate_with("watchwords: " + typed)); };
  for (const std::string typed : {"\n      -help\n      -open the gate", "\n      help\n      open the gate",
                                  "\n      - help\n        -open the gate", "\n      – help\n      – open the gate",
                                  "help; open the gate", "[“help”, “open the gate”]"}) {
    EXPECT_THAT(gate(heard(typed)).transcription.watchwords, ElementsAre("help", "open the gate")) << typed;
  }
  EXPECT_THAT(gate(heard(R"(['Hey, you', 'say "stop" now', drive-in])")).transcription.watchwords,
              ElementsAre("Hey, you", "say \"stop\" now", "drive-in"));
  EXPECT_THAT(bad(heard("[help\n      open the gate]")).message, HasSubstr("two lines"));
}

TEST_F(Slip, OtherListsAndNamesAreWhatWasMeant) {
  const Configuration configuration = good(read(R"(
hosts: “a.example”; B.example
cameras:
  gate:
    url: rtsp://camera/main
    recording: {triggers: Zone; line}
    zones: {porch: &z {polygon: [[0, 0], [1, 0], [1, 1]]}, Front Yard: *z, "a; b": *z}
alerts:
  rules:
    night: {cameras: [Gate], types: zone.enter; zone.exit, labels: [“Person”], zones: [“porch”; front yard, a; b, shed]}
)"));
  EXPECT_THAT(configuration.server().hosts, ElementsAre("a.example", "b.example"));
  EXPECT_THAT(gate(configuration).recording.triggers, ElementsAre("line", "zone"));
  const AlertRule& rule = configuration.alerts().rules.at("night");
  EXPECT_THAT(rule.cameras, ElementsAre("gate"));
  EXPECT_THAT(rule.types, ElementsAre("zone.enter", "zone.exit"));
  EXPECT_THAT(rule.labels, ElementsAre("person"));
  EXPECT_THAT(rule.zones, ElementsAre("porch", "Front Yard", "a; b", "shed"));
  EXPECT_THAT(bad(read("data: “./kept”")).message, HasSubstr("curly quotes"));
  EXPECT_EQ(gate(read(gate_with("onvif_url: camera:8000"))).onvif.url, "http://camera:8000");
}

TEST_F(Slip, AMarkThatBelongsToAValueIsNoBullet) {
  for (const std::string typed : {R"(["*.example.org"])", R"("*.example.org")", R"([a.example, "*"])", R"(a, *b)"})
    EXPECT_THAT(bad(read("hosts: " + typed)).message, HasSubstr("bare names")) << typed;
  EXPECT_THAT(good(read(R"(hosts: ["[fd00::1]", "* a.example"])")).server().hosts,
              ElementsAre("[fd00::1]", "a.example"));
  for (const std::string typed : {"recording: {triggers: [-motion]}", "labels: person, -car"})
    EXPECT_THAT(bad(read(gate_with(typed))).message, HasSubstr("only what is wanted")) << typed;
  EXPECT_THAT(gate(read(gate_with("labels:\n      -car"))).analysis.vision.labels, ElementsAre("car"));
}

TEST_F(Slip, LimitsAndAlertsThatAreGoneFromTheEndAreNamed) {
  for (const auto& [end, name] :
       {std::pair{"storage:\n  max_age: 14d\n  max_size: 1TB\n", "storage,"},
        {"    storage:\n      max_age: 14d\n", "cameras.gate.storage,"},
        {"alerts:\n  rules:\n    night:\n      labels: person\n", "alerts.rules.night,"},
        {"alerts:\n  webhooks:\n    a:\n      url: http://a\n      secret: a-long-enough-secret-for-it\n",
         "alerts.webhooks.a,"}}) {
    const Configuration running = good(read(gate_with("") + end));
    EXPECT_THAT(good(restart(running, gate_with(""))).warnings(), ElementsAre(HasSubstr(name)));
    EXPECT_THAT(good(restart(running, gate_with("") + "...\n")).warnings(), ElementsAre());
  }
}

TEST_F(Slip, AFileCutOffAtAnyByteChangesNoCameraAndDropsNoneUnannounced) {
  const std::string text = whole_file;
  const Configuration running = good(good(read(text)).patch_camera("gate", {{"labels", {"dog"}}}));
  for (std::size_t size = 0; size <= text.size(); ++size) {
    const std::string part = text.substr(0, size);
    for (const auto& taken : {reload(running, part), restart(running, part)}) {
      if (!taken) continue;
      const Camera* camera = taken->find_camera("gate");
      EXPECT_TRUE(camera != nullptr ? *camera == gate(running) : !taken->warnings().empty()) << size;
    }
    if (const auto reloaded = reload(running, part); reloaded && reloaded->cameras() != running.cameras()) {
      EXPECT_THAT(reloaded->cameras(), ElementsAre(*running.find_camera("yard"))) << size;
    }
  }
  EXPECT_THAT(bad(reload(running, text.substr(0, text.find("  yard:")))).message, HasSubstr("ends before cameras"));
  EXPECT_THAT(bad(reload(running, "")).message, HasSubstr("is empty"));
  EXPECT_THAT(bad(restart(running, "\n")).message, HasSubstr("is empty"));
}

TEST_F(Slip, WhatIsRemovedOnPurposeGoes) {
  const std::string text = whole_file;
  const Configuration running = good(read(text));
  const std::string head = text.substr(0, text.find("  gate:"));
  const Configuration limited = good(read(head.substr(head.find("cameras:")) + "storage:\n  max_age: 1d\n"));
  EXPECT_FALSE(good(reload(limited, head.substr(head.find("cameras:")))).server().storage.footage.max_age);
  std::string commented = head;
  for (int line = 0; line < 11; ++line) commented += "#  a line of the gate's\n";
  for (const std::string& yaml :
       {head, head + "...\n", commented, std::string("cameras: {yard: {url: rtsp://camera/yard}}"),
        text.substr(0, text.find("  yard:")) + text.substr(head.size())}) {
    EXPECT_THAT(good(reload(running, yaml)).cameras(), SizeIs(1)) << yaml;
  }
  EXPECT_THAT(good(reload(good(read("cameras: {a: {url: rtsp://a}, b: {url: rtsp://b}}")), "cameras: {}")).cameras(),
              SizeIs(0));
}

TEST_F(Slip, NoMaskGoesUnasked) {
  const auto masks = [](const Result<Configuration>& result) { return gate(result).analysis.vision.privacy_masks; };
  const Configuration drawn = good(with_mask(read(gate_with("")), corner));
  EXPECT_THAT(masks(drawn.put_camera("gate", {{"url", "rtsp://camera/other"}})), SizeIs(1));
  EXPECT_THAT(masks(with_mask(drawn, "")), SizeIs(0));
  EXPECT_THAT(masks(reload(drawn, gate_with("privacy_masks: [" + std::string(middle) + "]"))), SizeIs(2));
  const Configuration renamed = good(restart(drawn, "cameras:\n  door:\n    url: rtsp://camera/main\n"));
  EXPECT_EQ(renamed.find_camera("door")->analysis.vision.privacy_masks, masks(drawn));

  const Configuration tried = good(good(Configuration().with_sources({"rtsp://camera/main"}))
                                       .patch_camera("main", {{"privacy_masks", json::array({json::parse(corner)})}}));
  EXPECT_EQ(masks(restart(tried, gate_with(""))), masks(drawn));

  const Configuration filed = good(read(gate_with("privacy_masks: [" + std::string(corner) + "]\n    enabled: no")));
  EXPECT_EQ(bad(reload(filed, gate_with("privacy_masks: #[]\n    enabled: no"))).param, "cameras.gate.privacy_masks");
  EXPECT_THAT(good(reload(filed, gate_with("enabled: no"))).warnings(), Contains(HasSubstr("privacy_masks")));

  EXPECT_EQ(masks(read(gate_with("privacy_masks: [[[0, 0], [1, 0], [0, 1], [1, 1]]]"))),
            masks(read(gate_with("privacy_masks: [[[0, 0], [1, 0], [1, 1], [0, 1]]]"))));
}

class CameraId : public Slip {
 protected:
  static std::string file_of(const std::string& id, const std::string& login = "admin:one") {
    return "cameras:\n  " + id + ":\n    url: rtsp://" + login + "@camera/main\n";
  }

  static Configuration draw(const Result<Configuration>& before, const std::string& id, const std::string& masks) {
    return good(good(before).patch_camera(id, {{"privacy_masks", json::parse("[" + masks + "]")}}));
  }

  static std::size_t masks(const Result<Configuration>& result, const std::string& id) {
    const Configuration configuration = good(result);
    if (configuration.find_camera(id) == nullptr) throw std::runtime_error("there is no " + id);
    return configuration.find_camera(id)->analysis.vision.privacy_masks.size();
  }

  static Configuration serve(const Configuration& before, const std::vector<std::string>& sources) {
    return good(good(Configuration().with_sources(sources)).with_saved_changes(before.saved_changes(), ""));
  }

  static std::vector<std::string> ids(const Configuration& configuration) {
    std::vector<std::string> all;
    std::ranges::transform(configuration.cameras(), std::back_inserter(all), &Camera::id);
    return all;
  }
};

TEST_F(CameraId, MasksFollowEveryRename) {
  const Configuration first = good(draw(read(file_of("a")), "a", corner).patch_camera("a", {{"enabled", false}}));
  const Configuration second = draw(reload(first, file_of("b")), "b", std::string(corner) + "," + middle);
  for (const std::string id : {"c", "a"}) {
    EXPECT_EQ(masks(reload(second, file_of(id)), id), 2) << id;
    EXPECT_FALSE(good(restart(second, file_of(id))).cameras().at(0).enabled) << id;
  }
  // Another node's file is renamed later.
  const Configuration behind = good(first.with_saved_changes(second.saved_changes()));
  EXPECT_EQ(masks(behind, "a"), 1);
  EXPECT_EQ(good(reload(behind, file_of("b"))).cameras(), second.cameras());

  EXPECT_EQ(masks(reload(first, file_of("b", "root:two")), "b"), 1);
  const Configuration moved = good(reload(first, "cameras: {a: {url: rtsp://other/x}}"));
  EXPECT_EQ(masks(reload(moved, "cameras: {b: {url: rtsp://other/x}}"), "b"), 1);
  EXPECT_EQ(masks(reload(first, file_of("b") + "  a: {url: rtsp://new}\n"), "b"), 1);
}

TEST_F(CameraId, ASourceKeepsItsIdWhateverItsPlace) {
  const std::string a = "rtsp://a/Channels/101";
  const std::string b = "rtsp://admin:one@b/Channels/101";
  const Configuration both = serve({}, {a, b});
  EXPECT_THAT(ids(serve(both, {b, a})), ElementsAre("101-2", "101"));
  const Configuration drawn = draw(both, "101-2", corner);
  EXPECT_EQ(masks(serve(drawn, {b}), "101-2"), 1);
  EXPECT_EQ(masks(serve(drawn, {"rtsp://admin:two@b/Channels/101"}), "101-2"), 1);
  EXPECT_THAT(ids(serve(drawn, {"rtsp://c/Channels/101"})), ElementsAre("101-3"));
  EXPECT_THAT(ids(good(serve(drawn, {b}).reloaded(good(Configuration().with_sources({b}))))), ElementsAre("101-2"));

  const Configuration borrowed = serve(draw(serve({}, {a}), "101", corner), {a + "?quality=2"});
  EXPECT_EQ(masks(borrowed, "101"), 1);
  EXPECT_THAT(ids(serve(borrowed, {a + "?quality=2", a})), ElementsAre("101-2", "101"));
  EXPECT_THAT(ids(serve(serve({}, {a}), {b})), ElementsAre("101"));
}

TEST_F(Slip, ARuleThatHasGoneIsNotMadeAgainByAnEdit) {
  const Configuration with_rule = good(Configuration().patch_alerts(R"({"rules": {"a": {"exists": false}}})"_json));
  const json edit = R"({"rules": {"a": {"exists": true, "cooldown": "5s"}}})"_json;
  EXPECT_EQ(good(with_rule.patch_alerts(edit)).alerts().rules.at("a").cooldown, 5s);
  const Error gone = bad(Configuration().patch_alerts(edit));
  EXPECT_EQ(std::pair(gone.fault, gone.param), std::pair(Fault::conflict, std::string("rules.a")));
  EXPECT_THAT(bad(with_rule.patch_alerts(R"({"rules": {"a": {"exists": false}}})"_json)).message, HasSubstr("taken"));
}

TEST_F(Slip, VersionOneKeepsWhatItMeant) {
  for (const auto& [size, bytes] : {std::pair{"200Gb", 200e9}, {"1.000GB", 1e9}, {"1.125 Gib", 1.125 * (1 << 30)}}) {
    json saved = R"({"version": 1, "detector": {},
        "alerts": {"mqtt": {"file": "", "patch": {"url": "mqtt://broker:1883", "switches": true}}},
        "cameras": [{"id": "gate", "removed": "", "login": "", "hosts": ["camera"],
                     "keys": {"url": {"file": "", "patch": "rtsp://camera"}, "labels": {"file": "", "patch": ["Cat"]},
                              "storage": {"file": "", "patch": {"max_age": "360s"}}}}]})"_json;
    saved["cameras"][0]["keys"]["storage"]["patch"]["max_size"] = size;
    const Configuration loaded = good(Configuration().with_saved_changes(saved.dump()));
    EXPECT_EQ(gate(loaded).recording.limits, (FootageLimits{static_cast<std::uint64_t>(bytes), 6min}));
    EXPECT_THAT(gate(loaded).analysis.vision.labels, ElementsAre("cat"));
    EXPECT_FALSE(loaded.alerts().mqtt->switches);
    EXPECT_THAT(loaded.warnings(), ElementsAre());
  }
}

}  // namespace
}  // namespace watchword::config
