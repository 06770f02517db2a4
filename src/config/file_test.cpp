
#include "base/format.hpp"
#include "config/limits.hpp"
#include "config/testing.hpp"

namespace watchword::config {
namespace {

using ::testing::AllOf;
using ::testing::Each;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;
using namespace std::chrono_literals;

TEST_F(ConfigFile, EveryKeyReachesItsSetting) {
  const Configuration configuration = good(read(R"(
listen: "[::1]:9000"
data: ./kept
node: rack-1
token: 12345
hosts: [NVR.example]
detector: {model: small, region: {size: 320}, sweep: {model: large, tiles: 2, delay: 1.7s}}
cameras:
  gate:
    url: rtsp://camera/main
    analysis_url: rtsp://camera/sub
    username: admin
    password: secret
    enabled: no
    labels: [person, unknown]
    zones:
      porch: {polygon: [[0.1, 0.5], [0.4, 0.5], [0.4, 1]], dwell: 10s}
    lines:
      door: {from: [0.5, 0], to: [0.5, 1]}
    motion: {threshold: 30, min_area: 0.01, masks: [[[0, 0], [1, 0], [1, 0.1]]]}
    tracker: {max_gap: 7s}
    detector: {model: own, region: {enabled: false, interval: 1s, min_score: 0.25, label_score: 0.75}}
)"));
  const Server& server = configuration.server();
  EXPECT_EQ(server.listen, (Address{"::1", 9000}));
  EXPECT_EQ(server.data, folder() / "kept");
  EXPECT_EQ(server.node, "rack-1");
  EXPECT_EQ(server.token, "12345");
  EXPECT_THAT(server.hosts, ElementsAre("nvr.example"));
  EXPECT_EQ(configuration.default_analysis().region_model, "small");
  EXPECT_THAT(configuration.warnings(), ElementsAre());

  Camera expected{
      "gate", false, {"rtsp://camera/main", "rtsp://camera/sub", "admin", "secret"}, {"own", "large", 1700ms}};
  Vision& settings = expected.analysis.vision;
  settings.labels = {"person", "unknown"};
  settings.zones = {{"porch", {{0.1F, 0.5F}, {0.4F, 0.5F}, {0.4F, 1}}, 10s}};
  settings.lines = {{"door", {0.5F, 0}, {0.5F, 1}}};
  settings.motion.threshold = 30;
  settings.motion.min_area = 0.01F;
  settings.motion.masks = {{{0, 0}, {1, 0}, {1, 0.1F}}};
  settings.tracker.max_gap = 7s;
  settings.region.enabled = false;
  settings.region.size = 320;
  settings.region.interval = 1s;
  settings.region.min_score = 0.25F;
  settings.region.label_score = 0.75F;
  settings.sweep.tiles = 2;
  EXPECT_EQ(gate(configuration), expected);
}

TEST_F(ConfigFile, TheExampleIsValid) {
  const auto example = good(Configuration::read(WATCHWORD_SOURCE_DIR "/watchword.example.yml"));
  EXPECT_THAT(example.warnings(), ElementsAre());
  EXPECT_EQ(gate(example).analysis.vision.zones.size(), 1);
}

TEST_F(ConfigFile, EmptyFilesAndSectionsGiveTheDefaults) {
  for (const char* yaml :
       {"", "\n", "# nothing\n", "---\n", "{}", "cameras:\ndetector:\n", "cameras: []\ndetector: {}"}) {
    const Configuration configuration = good(read(yaml));
    EXPECT_TRUE(configuration.cameras().empty());
    EXPECT_EQ(configuration.default_analysis(), Analysis());
    EXPECT_EQ(configuration.server().listen, Address());
    EXPECT_NE(configuration.server().node, "");
  }
  EXPECT_EQ(gate(read(gate_with("zones:\n    motion:\n    labels:"))).analysis, Analysis());
}

TEST_F(ConfigFile, StorageAndRecordingTakeSizesAndAges) {
  using std::chrono::days;
  const auto configuration =
      read(gate_with("record: Events\n    recording: {pre_roll: 2s, triggers: 'Line, zone', audio: no}\n"
                     "    storage: {max_age: 2d}") +
           "storage: {max_size: 200GB, max_age: 14d, transcripts: {max_age: 30 days}}\n");
  const Storage storage = good(configuration).server().storage;
  EXPECT_EQ(storage.footage, (FootageLimits{200'000'000'000, days(14)}));
  EXPECT_EQ(storage.events.transcript_age, days(30));
  EXPECT_EQ(gate(configuration).recording, (Recording{.mode = RecordMode::events,
                                                      .pre_roll = std::chrono::seconds(2),
                                                      .triggers = {"line", "zone"},
                                                      .sound = false,
                                                      .limits = {.max_age = days(2)}}));
  EXPECT_EQ(bad(read(gate_with("recording: {triggers: [person]}"))).param, "cameras.gate.recording.triggers");
  EXPECT_THAT(bad(read("database: mysql://me:secret@host/db")).message,
              AllOf(HasSubstr("postgresql://"), Not(HasSubstr("secret"))));
}

TEST_F(ConfigFile, ALimitThatWouldDeleteEverythingByASlipIsRefused) {
  for (const char* storage : {"{max_age: 14}", "{max_size: 2000}", "{events: {max_age: 30}}", "{max_age: 0s}"}) {
    EXPECT_THAT(bad(read(std::string("storage: ") + storage)).param, HasSubstr("storage.")) << storage;
  }
}

TEST_F(ConfigFile, WatchwordsThatCannotFireAreNamed) {
  EXPECT_THAT(good(read(gate_with("watchwords: [help]"))).warnings(), ElementsAre(HasSubstr("transcribe: true")));
  EXPECT_EQ(bad(read(gate_with("watchwords: [help, '!!']"))).param, "cameras.gate.watchwords");
}

TEST_F(ConfigFile, SpeechTakesSizesPortsAndAFolderBesideTheFile) {
  std::filesystem::create_directory(folder() / "tuned");
  const Server server = good(read("speech: {model: tuned, precision: float, language: no, max_upload: 1.5 GiB, "
                                  "max_spool: 20gb, max_duration: 2h, grpc: 50051, wyoming: '0.0.0.0:10300'}"))
                            .server();
  EXPECT_EQ(server.speech.model, (folder() / "tuned").string());
  EXPECT_EQ(server.speech.precision, Precision::exact);
  EXPECT_EQ(server.speech.language, "no");
  EXPECT_EQ(server.speech.max_upload_bytes, 3U << 29U);
  EXPECT_EQ(server.speech.max_spool_bytes, 20'000'000'000U);
  EXPECT_EQ(server.speech.max_duration, 2h);
  EXPECT_EQ(server.grpc, (Address{"127.0.0.1", 50051}));
  EXPECT_EQ(server.wyoming, (Address{"0.0.0.0", 10300}));

  EXPECT_EQ(good(read("speech: {model: openai/whisper-tiny}")).server().speech.model, "openai/whisper-tiny");
  EXPECT_THAT(bad(read("speech: {max_upload: 25}")).message, HasSubstr("no unit counts bytes"));
  EXPECT_THAT(bad(read("speech: {max_upload: 1,5GB}")).message, HasSubstr("line 1"));
  EXPECT_THAT(bad(read("speech: {grpc: true}")).message, HasSubstr("must be a port"));
}

TEST_F(ConfigFile, SharesAreFractionsOrPercentagesOfOneWhole) {
  const Shares shares = good(read("shares: {speech: 75 %}")).server().shares;
  EXPECT_EQ(std::pair(shares.cameras, shares.speech), std::pair(0.25, 0.75));
  EXPECT_THAT(bad(read("shares: {speech: 25}")).message, HasSubstr("a percentage such as 25%"));
  EXPECT_THAT(bad(read("shares: {speech: 0.6, cameras: 50%}")).message, HasSubstr("more than 100%"));
}

TEST_F(ConfigFile, ASlipNamesFileLineKeyAndTheNearestKey) {
  const Error error = bad(read(gate_with("lables: [person]")));
  EXPECT_EQ(error.message, (folder() / "watchword.yml").string() +
                               R"(, line 4: cameras.gate.lables: unknown key; did you mean "labels"?)");
  EXPECT_EQ(error.param, "cameras.gate.lables");
  EXPECT_EQ(error.fault, Fault::invalid);
}

TEST_F(ConfigFile, WrongValuesNameTheirKeyAndCause) {
  const std::vector<std::array<std::string, 3>> cases{
      {"zones: {a: {polygon: [[10, 20], [300, 20], [300, 400]]}}", "zones.a.polygon", "pixels"},
      {"zones: {a: {polygon: [[0, 0], [1, 1]]}}", "zones.a.polygon", "at least 3"},
      {"zones: {a: {polygon: [[0, 0], [0.3, 0.3], [1, 1]]}}", "zones.a.polygon", "no area"},
      {"zones: {a: {polygon: [[0, 0], [1, -0.1], [1, 1]]}}", "zones.a.polygon", "outside"},
      {"zones: {a: {dwell: 1s}}", "zones.a.polygon", "missing"},
      {"zones: [a]", "zones", "map"},
      {"lines: {a: {from: [0.5, 0.5], to: [0.5, 0.5]}}", "lines.a", "same point"},
      {"lines: {a: {from: [0,5, 0,5], to: [1, 1]}}", "lines.a.from", "[0.25, 0.5]"},
      {"lines: {a: {from: [nan, 0], to: [1, 1]}}", "lines.a.from", "number"},
      {"motion: {min_area: .nan}", "motion.min_area", "number"},
      {"motion: {threshold: 1.5}", "motion.threshold", "whole"},
      {"tracker: {max_gap: soon}", "tracker.max_gap", "duration"},
      {"tracker: {max_gap: -1s}", "tracker.max_gap", "from 0s"},
      {"tracker: {max_gap: 1e300}", "tracker.max_gap", "from 0s"},
      {"detector: {region: {tiles: 2}}", "detector.region.tiles", "unknown key"},
      {"detector: {sweep: {min_score: 50}}", "detector.sweep.min_score", "from 0 to 1"},
      {"enabled: maybe", "enabled", "true or false"},
      {"url: rtsp://camera/other", "url", "also on line 3"},
      {"analysis_url: rtmp://camera/sub", "analysis_url", "rtsp://"},
      {"username: caf\xE9", "username", "UTF-8"},
      {"username: " + std::string(limits::text_bytes + 1, 'a'), "username", "longer"},
  };
  for (const auto& [setting, key, cause] : cases) {
    const Error error = bad(read(gate_with(setting)));
    EXPECT_EQ(error.param, "cameras.gate." + key);
    EXPECT_THAT(error.message, AllOf(HasSubstr("line 4"), HasSubstr(cause)));
  }
}

TEST_F(ConfigFile, CornersOutOfOrderAreWarnedOf) {
  EXPECT_THAT(good(read(gate_with("zones: {a: {polygon: [[0, 0], [1, 0], [0, 1], [1, 1]]}}"))).warnings(),
              ElementsAre(HasSubstr("crosses itself")));
}

TEST_F(ConfigFile, DurationsAreReadAsPeopleTypeThem) {
  const std::vector<std::pair<std::string, Duration>> cases{
      {"10s", 10s}, {"10 s", 10s}, {"1.5s", 1500ms}, {"500ms", 500ms}, {"2m", 2min}, {"3", 3s}, {"'2 Min'", 2min}};
  for (const auto& [typed, duration] : cases) {
    EXPECT_EQ(gate(read(gate_with("tracker: {max_gap: " + typed + "}"))).analysis.vision.tracker.max_gap, duration);
  }
}

TEST_F(ConfigFile, LabelsNeedNoBrackets) {
  EXPECT_THAT(gate(read(gate_with("labels: person, traffic light"))).analysis.vision.labels,
              ElementsAre("person", "traffic light"));
}

TEST_F(ConfigFile, PasswordsAreKeptAsTyped) {
  for (const std::string password : {"007", "1e3", "0x10", "1.50", "True", "no", "p@ss#1", "a$b", "пароль"}) {
    EXPECT_EQ(gate(read(gate_with("password: " + password))).source.password, password);
  }
  EXPECT_EQ(gate(read(gate_with("password: ' null '"))).source.password, " null ");
}

TEST_F(ConfigFile, APasswordThatYamlSwallowsIsWarnedOf) {
  for (const std::string password : {"#hunter2", "&hunter2", "null"}) {
    EXPECT_THAT(good(read(gate_with("password: " + password))).warnings(), ElementsAre(HasSubstr("put it in quotes")));
  }
}

TEST_F(ConfigFile, NoMessageShowsAPassword) {
  for (const std::string& yaml :
       {gate_with("password: *hunter2"), gate_with("password: !hunter2"), gate_with("password: [hunter2]"),
        gate_with("password: {hunter2, hunter2}"), gate_with("password: \"hunter2"), gate_with("password: @hunter2"),
        gate_with("password: ${hunter2"), gate_with("pasword: hunter2"), gate_with("password:hunter2"),
        gate_with("analysis_url: admin:hunter2@camera/sub"), gate_with("analysis_url: rtps://admin:hunter2@camera"),
        gate_with("analysis_url: rtsp://admin:12/hunter2@camera"),
        gate_with("analysis_url: rtsp://a:b@c/hunter2@camera"),
        std::string("cameras: {gate: {url: rtsp://camera, password:hunter2}}"),
        std::string("cameras: {gate: {url: rtsp://camera, password: a,hunter2}}"),
        std::string("cameras: {rtsp://admin:hunter2@camera}"), std::string("cameras: [rtsp://admin:hunter2@camera]")}) {
    const Error error = bad(read(yaml));
    EXPECT_THAT(error.message + error.param, AllOf(HasSubstr("line"), Not(HasSubstr("hunter2")))) << yaml;
  }
}

TEST_F(ConfigFile, TheEnvironmentGivesValuesNotYaml) {
  setenv("WATCHWORD_TEST_VALUE", "a: [${B} #", 1);
  setenv("WATCHWORD_TEST_NUMBER", "40", 1);
  EXPECT_EQ(gate(read(gate_with("password: x${WATCHWORD_TEST_VALUE}y"))).source.password, "xa: [${B} #y");
  EXPECT_EQ(gate(read(gate_with("motion: {threshold: '${WATCHWORD_TEST_NUMBER}'}"))).analysis.vision.motion.threshold,
            40);
  EXPECT_EQ(gate(read(gate_with("password: a$${B}$$"))).source.password, "a${B}$$");
  EXPECT_THAT(bad(read(gate_with("password: ${WATCHWORD_TEST_UNSET}"))).message,
              AllOf(HasSubstr("line 4"), HasSubstr("WATCHWORD_TEST_UNSET is not set")));
  EXPECT_THAT(bad(read(gate_with("motion: {threshold: ${WATCHWORD_TEST_NUMBER}}"))).message, HasSubstr("quotes"));
}

TEST_F(ConfigFile, PathsStartAtTheFilesFolder) {
  write("own.onnx", "");
  const Configuration configuration = good(read(R"(
detector: {region: {model: own.onnx}, sweep: {model: models/large.onnx}}
cameras: {gate: {url: clips/a.mp4}, yard: {url: rtsp://yard, detector: {region: {model: elsewhere.onnx}}}})"));
  EXPECT_EQ(gate(configuration).source.url, folder() / "clips/a.mp4");
  EXPECT_EQ(gate(configuration).analysis.region_model, folder() / "own.onnx");
  EXPECT_EQ(gate(configuration).analysis.sweep_model, folder() / "models/large.onnx");
  EXPECT_EQ(configuration.find_camera("yard")->analysis.region_model, "elsewhere.onnx");
  EXPECT_THAT(configuration.warnings(), ElementsAre(HasSubstr("there is no file")));
}

TEST_F(ConfigFile, IsTheSameHoweverItWasSaved) {
  const std::u16string text = u"\uFEFFcameras:\r\n  門🚪:\r\n    url: rtsp://camera/main\r\n";
  std::string little;
  std::string big;
  for (const char16_t unit : text) {
    little += {static_cast<char>(unit), static_cast<char>(unit >> 8)};
    big += {static_cast<char>(unit >> 8), static_cast<char>(unit)};
  }
  for (const std::string& bytes : std::vector<std::string>{
           little, big, "\uFEFFcameras:\r\n  門🚪:\r\n    url: rtsp://camera/main",
           "cameras:\r  門🚪:\r    url: rtsp://camera/main\r", "cameras:\n\t門🚪:\n\t\turl:\trtsp://camera/main\t\n",
           "# caf\xE9\n---\ncameras:\n  門🚪:\n    url: >\n      rtsp://camera/main\n...\n",
           R"({"cameras":{"門🚪":{"url":"rtsp:\/\/camera\/main"}}})"}) {
    EXPECT_THAT(good(read(bytes)).cameras(), ElementsAre(Camera{.id = "門🚪", .source = {"rtsp://camera/main"}}));
  }
}

TEST_F(ConfigFile, AmbiguousLayoutIsNamed) {
  EXPECT_THAT(bad(read("cameras:\n  gate:\n\turl: rtsp://camera\n")).message,
              AllOf(HasSubstr("line 3"), HasSubstr("tabs")));
  EXPECT_THAT(bad(read("node: a\n---\nnode: b\n")).message, HasSubstr("second document"));
  EXPECT_THAT(bad(read("cameras:\n\u00A0\u00A0gate:\n")).message, HasSubstr("no-break"));
  EXPECT_THAT(bad(read("node: \"a\nlisten: 127.0.0.1:1\n")).message, HasSubstr("quote"));
  EXPECT_THAT(bad(read("node:\u00A0a\ndata: b\n")).message, AllOf(HasSubstr("line 1"), HasSubstr("no-break")));
  EXPECT_THAT(bad(read("```yaml\nnode: a\n```\n")).message, HasSubstr("Markdown"));
  EXPECT_THAT(bad(read("{node: a},\n")).message, HasSubstr("comma"));
  EXPECT_THAT(good(read(gate_with("password: “a”"))).warnings(), ElementsAre(HasSubstr("curly")));
  EXPECT_THAT(bad(read(std::string("a\0b", 3))).message, HasSubstr("UTF-8"));
  EXPECT_THAT(bad(Configuration::read(folder() / "absent.yml")).message, HasSubstr("No such file"));
  EXPECT_THAT(bad(Configuration::read(folder())).message, HasSubstr("directory"));
}

TEST_F(ConfigFile, AnchorsShareSettingsAndOwnKeysWin) {
  const Camera camera = gate(read(R"(
x-first: &first {username: first, password: first}
x-second: &second {username: second, labels: [cat]}
cameras:
  gate: {password: own, <<: [*first, *second], url: rtsp://camera}
)"));
  EXPECT_EQ(camera.source, (Source{"rtsp://camera", "", "first", "own"}));
  EXPECT_THAT(camera.analysis.vision.labels, ElementsAre("cat"));
}

TEST_F(ConfigFile, InputPastALimitIsRefused) {
  std::string aliases = "x-0: &a0 [a]\n";
  for (int level = 1; level < 12; ++level) {
    aliases += formatted("x-{0}: &a{0} [*a{1}, *a{1}, *a{1}, *a{1}, *a{1}, *a{1}]\n", level, level - 1);
  }
  EXPECT_THAT(bad(read(aliases)).message, HasSubstr("aliases"));
  EXPECT_THAT(bad(read("x-a: &a [*a]")).message, HasSubstr("its own anchor"));
  EXPECT_THAT(bad(read("x-a: " + std::string(5000, '['))).message, HasSubstr("nest"));
  EXPECT_THAT(bad(read(std::string(limits::file_bytes + 1, '#'))).message, HasSubstr("1 MiB"));

  std::string cameras = "cameras:\n";
  for (std::size_t index = 0; index <= limits::cameras; ++index) cameras += formatted("  c{}:\n", index);
  EXPECT_THAT(bad(read(cameras)).message, HasSubstr("at most 1000"));
  std::string points;
  for (std::size_t index = 0; index <= limits::points; ++index) points += "[0, 0],";
  EXPECT_THAT(bad(read(gate_with("motion: {masks: [[" + points + "]]}"))).message, HasSubstr("at most 500"));
}

TEST_F(ConfigFile, IdsMustFitInARoute) {
  for (const std::string& id : std::vector<std::string>{"a/b", ".", "..", "", "a\\tb", " a", std::string(201, 'a')}) {
    EXPECT_THAT(bad(read("cameras: {\"" + id + "\": {url: rtsp://camera}}")).message, HasSubstr("cannot")) << id;
  }
}

TEST_F(ConfigFile, SourcesAreNamedAfterThemselves) {
  const Configuration configuration = good(good(read(gate_with("")))
                                               .with_sources({
                                                   "rtsp://admin:secret@other/gate/",
                                                   "http://10.0.0.5:8080?pwd=secret",
                                                   "rtsp://dvr/user=admin&password=secret",
                                                   "rtsp://camera/%E9%96%80?a=b",
                                                   write("gate.mp4", "").string(),
                                               }));
  std::vector<std::string> ids;
  for (const Camera& camera : configuration.cameras()) ids.push_back(camera.id);
  EXPECT_THAT(ids, ElementsAre("gate", "gate-2", "10.0.0.5", "dvr", "門", "gate-3"));
  EXPECT_THAT(bad(Configuration().with_sources({(folder() / "absent.mp4").string()})).message, HasSubstr("absent.mp4"));
  EXPECT_THAT(bad(Configuration().with_sources({"admin:secret@camera/main"})).message,
              AllOf(HasSubstr("rtsp://"), Not(HasSubstr("secret"))));
}

TEST(ListenAddress, NeedsAHostAndAPort) {
  EXPECT_EQ(parse_address("localhost:0"), (Address{"localhost", 0}));
  EXPECT_EQ(parse_address("[::]:65535"), (Address{"::", 65535}));
  for (const char* text :
       {"", "8420", ":8420", "host", "host:", "host:65536", "host:-1", "::1:80", "[::1]", "http://a:80"}) {
    EXPECT_FALSE(parse_address(text)) << text;
  }
}

}  // namespace
}  // namespace watchword::config
