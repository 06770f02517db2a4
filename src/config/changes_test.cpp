#include <nlohmann/json.hpp>
#include <random>

#include "config/testing.hpp"

namespace watchword::config {
namespace {

using nlohmann::json;
using ::testing::AllOf;
using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;

class ApiChange : public ConfigFile {
 protected:
  static Result<Configuration> patch(const Result<Configuration>& before, const std::string& text) {
    return good(before).patch_camera("gate", json::parse(text));
  }

  static Result<Configuration> put(const Result<Configuration>& before, const std::string& text) {
    return good(before).put_camera("gate", json::parse(text));
  }

  /// Starts again with `yaml` as the file.
  Configuration restart(const Result<Configuration>& before, const std::string& yaml) const {
    return good(good(read(yaml)).with_saved_changes(good(before).saved_changes()));
  }
};

TEST_F(ApiChange, PatchMergesAndNullRemoves) {
  const auto before = read(gate_with("lines: {a: {from: [0, 0], to: [1, 1]}, b: {from: [1, 0], to: [0, 1]}}"));
  const Camera camera = gate(patch(before, R"({"enabled": false, "lines": {"a": null, "b": {"to": [0.5, 1]}}})"));
  EXPECT_FALSE(camera.enabled);
  EXPECT_THAT(camera.analysis.vision.lines, ElementsAre(Line{"b", {1, 0}, {0.5F, 1}}));
  EXPECT_TRUE(gate(before).enabled);
}

TEST_F(ApiChange, ErrorsNameTheKeyWithinTheCamera) {
  const auto before = read(gate_with(""));
  const Error error = bad(patch(before, R"({"zones": {"porch": {"polygon": [[0, 0]]}}})"));
  EXPECT_EQ(error.fault, Fault::invalid);
  EXPECT_EQ(error.param, "zones.porch.polygon");
  EXPECT_EQ(bad(patch(before, R"({"url": null})")).param, "url");
  for (const char* text : {"[]", "null", "3"}) EXPECT_THAT(bad(patch(before, text)).message, HasSubstr("object"));
  EXPECT_THAT(bad(patch(before, "{\"a\":" + std::string(500, '[') + std::string(500, ']') + "}")).message,
              HasSubstr("nest"));
  EXPECT_EQ(bad(before->put_camera("a/b", {{"url", "rtsp://camera"}})).param, "id");
  EXPECT_EQ(bad(before->patch_camera("yard", json::object())).fault, Fault::not_found);
  EXPECT_EQ(bad(before->remove_camera("\xFF")).fault, Fault::not_found);
  EXPECT_EQ(before->describe_camera("yard").error().fault, Fault::not_found);
}

TEST_F(ApiChange, SendingBackWhatWasReadChangesNothing) {
  const Configuration before = good(read(R"(
cameras:
  gate:
    url: rtsp://admin:hunter2@camera/main
    analysis_url: http://camera/video?user=admin&pwd=hunter2
    password: hunter2
    zones: {porch: {polygon: [[.1, 0.50], [0.4, 0.5], [0.4, 1.0]], dwell: 2 m}}
    detector: {model: ./own.onnx}
)"));
  json described = *before.describe_camera("gate");
  EXPECT_THAT(described.dump(), Not(HasSubstr("hunter2")));
  EXPECT_EQ(described["enabled"], true);
  EXPECT_EQ(described["labels"], json(Vision().labels));
  EXPECT_EQ(described["zones"]["porch"].dump(), R"({"dwell":"120s","polygon":[[0.1,0.5],[0.4,0.5],[0.4,1]]})");

  described.update(R"({"id": "gate", "state": "online", "node": "a", "error": null, "video": {"width": 1}})"_json);
  const Configuration after = good(before.put_camera("gate", described));
  EXPECT_EQ(after.cameras(), before.cameras());
  EXPECT_EQ(after.saved_changes(), before.saved_changes());
}

TEST_F(ApiChange, AClientCannotNameAFileOrReadTheEnvironment) {
  const auto before = read(gate_with(""));
  for (const char* url : {"clip.mp4", "file:///clip.mp4", "concat:a|b", "pipe:0", "cache:http://camera"}) {
    EXPECT_EQ(bad(before->patch_camera("gate", {{"url", url}})).param, "url");
    EXPECT_EQ(bad(before->patch_camera("gate", {{"analysis_url", url}})).param, "analysis_url");
  }
  EXPECT_EQ(bad(patch(before, R"({"detector": {"sweep": {"model": "../a.onnx"}}})")).param, "detector.sweep.model");
  EXPECT_EQ(bad(before->patch_detector({{"model", "/a.onnx"}})).param, "model");
  EXPECT_EQ(gate(restart(patch(before, R"({"username": "${HOME}"})"), gate_with(""))).source.username, "${HOME}");
}

TEST_F(ApiChange, AFileCameraAndAModelPathCanBeRetuned) {
  const auto before = read("detector: {model: ./own.onnx}\ncameras: {gate: {url: clip.mp4}}");
  EXPECT_EQ(gate(patch(before, R"({"motion": {"threshold": 40}})")).source.url, folder() / "clip.mp4");
  const Configuration after = good(before->patch_detector(R"({"sweep": {"tiles": 3}})"_json));
  EXPECT_EQ(gate(after).analysis.vision.sweep.tiles, 3);
  EXPECT_EQ(after.describe_detector(), (json{{"model", (folder() / "own.onnx").string()}, {"sweep", {{"tiles", 3}}}}));
  EXPECT_EQ(Configuration().describe_detector(), (json{{"model", "auto"}}));
}

TEST_F(ApiChange, ThePasswordStaysUntilItIsCleared) {
  const auto before = read(gate_with("password: hunter2"));
  EXPECT_EQ(gate(put(before, R"({"url": "rtsp://CAMERA/other"})")).source.password, "hunter2");
  EXPECT_EQ(gate(patch(before, R"({"password": null})")).source.password, "");
  EXPECT_EQ(gate(put(before, R"({"url": "rtsp://camera/main", "password": ""})")).source.password, "");
  EXPECT_EQ(gate(patch(before, R"({"password": 1234})")).source.password, "1234");
}

TEST_F(ApiChange, ThePasswordDoesNotFollowToAnotherHost) {
  const auto before = read(gate_with("password: hunter2"));
  EXPECT_EQ(bad(patch(before, R"({"url": "rtsp://other/main"})")).param, "password");
  EXPECT_EQ(bad(patch(before, R"({"url": "rtsp://camera:8554/main"})")).param, "password");
  EXPECT_EQ(bad(put(before, R"({"url": "rtsp://camera/main", "analysis_url": "rtsp://other"})")).param, "password");
  EXPECT_EQ(gate(put(before, R"({"url": "rtsp://other/main"})")).source.password, "");
  const auto moved = patch(before, R"({"url": "rtsp://other/main", "password": "hunter2"})");
  EXPECT_EQ(gate(restart(moved, gate_with("password: hunter2"))).source,
            (Source{"rtsp://other/main", "", "", "hunter2"}));
}

TEST_F(ApiChange, AHiddenPasswordIsRestoredForTheSameHostOnly) {
  const auto before = put(Configuration(), R"({"url": "rtsp://admin:one@camera/main?pwd=two&channel=1"})");
  EXPECT_EQ(
      gate(patch(before, R"({"analysis_url": "rtsp://admin:***@camera/sub?channel=2&pwd=***"})")).source.analysis_url,
      "rtsp://admin:one@camera/sub?channel=2&pwd=two");
  for (const char* url : {"rtsp://admin:***@other/main", "rtsp://other/main?pwd=***", "rtsp://camera/main?wd=***"}) {
    EXPECT_THAT(bad(before->patch_camera("gate", {{"url", url}})).message, HasSubstr("type the password itself"));
  }
}

TEST_F(ApiChange, AnEditOfTheFileSendsNoPasswordAstray) {
  const auto moved = patch(read(gate_with("password: old")), R"({"url": "rtsp://other/main", "password": null})");
  EXPECT_EQ(gate(restart(moved, gate_with("password: new"))).source, (Source{"rtsp://camera/main", "", "", "new"}));

  const auto given = patch(read(gate_with("")), R"({"password": "hunter2"})");
  EXPECT_EQ(gate(restart(given, "cameras: {gate: {url: rtsp://camera/sub}}")).source.password, "hunter2");
  EXPECT_EQ(gate(restart(given, "cameras: {gate: {url: rtsp://other/main}}")).source.password, "");
}

TEST_F(ApiChange, TheLastChangeWinsKeyByKey) {
  const auto changed = patch(read(gate_with("labels: [cat]")), R"({"labels": ["dog"], "enabled": false})");
  const Configuration same = restart(changed, "# A comment\n" + gate_with("labels:\n      - 'cat'"));
  EXPECT_EQ(gate(same), gate(changed));
  EXPECT_THAT(same.warnings(), ElementsAre());

  const Configuration edited = restart(changed, gate_with("labels: [car]"));
  EXPECT_THAT(gate(edited).analysis.vision.labels, ElementsAre("car"));
  EXPECT_FALSE(gate(edited).enabled);
  EXPECT_THAT(edited.warnings(), ElementsAre(AllOf(HasSubstr("cameras.gate.labels"), HasSubstr("now wins"))));
  EXPECT_THAT(gate(restart(edited, gate_with("labels: [cat]"))).analysis.vision.labels, ElementsAre("cat"));
}

TEST_F(ApiChange, TheDetectorFollowsTheSameRule) {
  const auto changed = good(read("detector: {model: a}")).patch_detector({{"model", "b"}});
  EXPECT_EQ(restart(changed, "detector: {model: a}").default_analysis().sweep_model, "b");
  EXPECT_EQ(restart(changed, "detector: {model: c}").default_analysis().sweep_model, "c");
}

TEST_F(ApiChange, ARemovedCameraReturnsWhenItIsEdited) {
  const auto removed = good(read(gate_with(""))).remove_camera("gate");
  EXPECT_TRUE(restart(removed, gate_with("")).cameras().empty());
  EXPECT_EQ(restart(removed, gate_with("labels: [cat]")).cameras().size(), 1);
}

TEST_F(ApiChange, ValuesFromTheEnvironmentAreNotSaved) {
  setenv("WATCHWORD_TEST_SECRET", "hunter2", 1);
  const std::string yaml = R"(
cameras:
  gate:
    url: rtsp://admin:${WATCHWORD_TEST_SECRET}@camera/main
    password: ${WATCHWORD_TEST_SECRET}
    detector: {model: "${WATCHWORD_TEST_SECRET}"}
)";
  const auto changed =
      patch(read(yaml), R"({"url": "rtsp://admin:***@camera/other", "detector": {"sweep": {"tiles": 2}}})");
  EXPECT_THAT(good(changed).saved_changes(), Not(HasSubstr("hunter2")));
  setenv("WATCHWORD_TEST_SECRET", "newer", 1);
  EXPECT_EQ(gate(restart(changed, yaml)).source, (Source{"rtsp://admin:newer@camera/other", "", "", "newer"}));
}

TEST_F(ApiChange, ChangesWaitForAnAbsentCamera) {
  const auto changed = patch(read(gate_with("")), R"({"url": "rtsp://camera/other", "labels": ["dog"]})");
  const Configuration without = restart(changed, "");
  EXPECT_TRUE(without.cameras().empty());
  EXPECT_EQ(gate(restart(without.put_camera("yard", {{"url", "rtsp://yard"}}), gate_with(""))), gate(changed));
}

TEST_F(ApiChange, ASourceOnTheCommandLineAlwaysAppears) {
  const Configuration started = good(Configuration().with_sources({"rtsp://camera/gate"}));
  const auto after = [&](const Result<Configuration>& run) {
    return good(started.with_saved_changes(good(run).saved_changes()));
  };
  EXPECT_FALSE(gate(after(patch(started, R"({"enabled": false})"))).enabled);
  EXPECT_TRUE(good(started.remove_camera("gate")).cameras().empty());
  EXPECT_EQ(after(started.remove_camera("gate")).cameras(), started.cameras());

  const Configuration both = after(put(Configuration(), R"({"url": "rtsp://added"})"));
  EXPECT_EQ(gate(both).source.url, "rtsp://added");
  EXPECT_NE(both.find_camera("gate-2"), nullptr);
}

TEST_F(ApiChange, VersionOneIsReadAndWhatDoesNotFitIsAWarning) {
  const Configuration loaded = good(Configuration().with_saved_changes(R"({"version": 1,
      "detector": {"model": {"file": "", "patch": "large"}},
      "cameras": [{"id": "gate", "removed": "", "login": "", "hosts": ["camera"],
                   "keys": {"url": {"file": "", "patch": "rtsp://camera"},
                            "motion": {"file": "", "patch": {"threshold": 999}}}}]})"));
  EXPECT_EQ(gate(loaded), (Camera{"gate", true, {"rtsp://camera"}, {"large", "large"}}));
  EXPECT_THAT(loaded.warnings(), Contains(HasSubstr("cameras.gate.motion.threshold")));
}

TEST_F(ApiChange, SavedChangesThatCannotBeReadAreNotThrownAway) {
  EXPECT_TRUE(Configuration().with_saved_changes(""));
  EXPECT_THAT(bad(Configuration().with_saved_changes(R"({"version": 3})")).message, HasSubstr("newer"));
  EXPECT_THAT(bad(Configuration().with_saved_changes(R"({"version": 1, "cam)")).message, HasSubstr("damaged"));
}

TEST_F(ApiChange, AnySequenceOfChangesSurvivesARestart) {
  const auto bodies = R"([
      {"url": "rtsp://camera/main"}, {"url": "rtsp://a:b@other/x", "password": "c"}, {"url": "rtsp://a:***@other/y"},
      {"password": null}, {"enabled": false}, {"labels": []}, {"labels": null}, {"lines": null}, {"lines": {"a": null}},
      {"lines": {"b": {"from": [0, 1], "to": [1, 0]}}}, {"motion": {"masks": []}}, {"analysis_url": "rtsp://camera/sub"}
    ])"_json;
  const Configuration file = good(read(gate_with("password: p\n    lines: {a: {from: [0, 0], to: [1, 1]}}")));
  Configuration current = file;
  std::mt19937 random(1);
  int accepted = 0;
  for (int step = 0; step < 300; ++step) {
    const std::string id = random() % 2 == 0 ? "gate" : "yard";
    const json& body = bodies[random() % bodies.size()];
    const auto choice = random() % 16;
    const auto next = choice == 0  ? current.remove_camera(id)
                      : choice < 6 ? current.put_camera(id, body)
                                   : current.patch_camera(id, body);
    if (!next) continue;
    ++accepted;
    current = *next;
    ASSERT_THAT(current.warnings(), ElementsAre()) << step;
    ASSERT_EQ(good(file.with_saved_changes(current.saved_changes())).cameras(), current.cameras()) << step;
  }
  EXPECT_GT(accepted, 50);
}

}  // namespace
}  // namespace watchword::config
