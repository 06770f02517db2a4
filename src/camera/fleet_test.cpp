#include "camera/fleet.hpp"

#include <gtest/gtest.h>

#include <nlohmann/json.hpp>

#include "base/format.hpp"
#include "base/testing.hpp"
#include "camera/analysis/testing.hpp"
#include "media/libraries.hpp"
#include "media/testing.hpp"

namespace watchword::camera {
namespace {

using config::Configuration;

/// Two looping files, on real threads.
struct FleetTest : ::testing::Test {
  testing::TemporaryFolder folder;
  std::mutex mutex;
  std::condition_variable happened;
  std::map<std::string, int> seen;  ///< Counts of "CAMERA EVENT" and "CAMERA frame".
  std::unique_ptr<store::Database> database = store::Database::open(folder.path()).value();
  std::unique_ptr<archive::Archive> archive = archive::Archive::open(folder.path(), {}, *database, [] {}).value();
  History history{*database, [](const std::string&) { return Result<>(); }};
  std::optional<config::SettingsStore> settings;
  std::optional<Fleet> fleet;

  void SetUp() override {
    media::prepare_libraries();
    const std::vector<std::string> clips{folder.path() / "gate.mp4", folder.path() / "yard.mp4"};
    for (const std::string& clip : clips) testing::write_clip(clip, 30, std::chrono::milliseconds(10));
    settings.emplace(
        Configuration().with_sources(clips).value(), [](auto&&...) { return Result<>(); },
        [](auto&&) { return std::nullopt; });
    fleet.emplace(
        *settings, 2,
        [](const std::string& name, auto&&...) -> Result<vision::LoadedDetector> {
          return vision::LoadedDetector{std::make_shared<testing::ScriptedDetector>(), name};
        },
        Outputs{[this](const events::Event& event) { note(formatted("{} {}", event.camera, name_of(event.type))); },
                [this](const std::string& camera, const Observation&) { note(camera + " frame"); }, [] {}},
        *archive, history, audio::Services{.changed = [] {}});
    fleet->place(std::nullopt);
    wait_for_more("gate frame");
  }

  void note(const std::string& what) {
    const std::scoped_lock lock(mutex);
    ++seen[what];
    happened.notify_all();
  }

  int count(const std::string& what) {
    const std::scoped_lock lock(mutex);
    return seen[what];
  }

  void wait_for_more(const std::string& what, int more = 3) {
    std::unique_lock lock(mutex);
    const int wanted = seen[what] + more;
    ASSERT_TRUE(happened.wait_for(lock, std::chrono::minutes(1), [&] { return seen[what] >= wanted; })) << what;
  }

  bool patch(const std::string& id, const nlohmann::json& body) {
    return settings->change([&](const Configuration& now) { return now.patch_camera(id, body); }).has_value();
  }

  State state_of(const std::string& id) { return fleet->snapshot()->find(id).value()->status().state; }
};

TEST_F(FleetTest, ASettingsChangeDoesNotReconnect) {
  ASSERT_TRUE(patch("gate", {{"labels", {"person"}}, {"detector", {{"model", "other"}}}}));
  wait_for_more("gate frame");
  EXPECT_EQ(count("gate camera.online"), 1);
  EXPECT_EQ(count("gate camera.offline"), 0);
}

TEST_F(FleetTest, RecordingAndTranscribingAreTurnedOnWithoutAReconnect) {
  ASSERT_TRUE(patch("gate", {{"record", "continuous"}, {"transcribe", true}}));
  const auto gate = fleet->snapshot()->find("gate").value();
  while (gate->recorder().ledger().counts.completed == 0 || gate->transcriber().problem() == "")
    wait_for_more("gate frame");
  EXPECT_TRUE(gate->transcriber().problem().value().contains("speech.enabled"));
  EXPECT_EQ(count("gate camera.online"), 1);
  EXPECT_EQ(fleet->snapshot()->find("yard").value()->recorder().status().mode, config::RecordMode::events);
}

TEST_F(FleetTest, AStoppedCameraStartsAgainAndTheOtherNeverNotices) {
  ASSERT_TRUE(patch("gate", {{"enabled", false}}));
  EXPECT_EQ(state_of("gate"), State::stopped);
  const int frames = count("gate frame");
  wait_for_more("yard frame");
  EXPECT_EQ(count("gate frame"), frames);

  ASSERT_TRUE(patch("gate", {{"enabled", true}}));
  wait_for_more("gate frame");
  EXPECT_EQ(count("gate camera.online"), 2);
  EXPECT_EQ(count("yard camera.online"), 1);
}

TEST_F(FleetTest, AnyPartCanSubscribeToACamerasPackets) {
  const auto gate = fleet->snapshot()->find("gate").value();
  Subscription subscription = gate->packets().video.subscribe([this](const media::Packet&) { note("packet"); });
  wait_for_more("packet");
  subscription.reset();
  const int packets = count("packet");
  wait_for_more("gate frame");
  EXPECT_EQ(count("packet"), packets);
}

TEST_F(FleetTest, TheLedgersBalanceWhileSettingsChangeAndPeopleWatch) {
  std::jthread watcher([&](const std::stop_token& stop) {
    while (!stop.stop_requested()) {
      for (const auto snapshot = fleet->snapshot(); const auto& camera : snapshot->cameras) {
        for (const StageStats& stage : camera->stats().stages) EXPECT_TRUE(stage.ledger.counts.balances());
        camera->preview().watch(64, [](const Preview::Jpeg&) { return false; });
        camera->live_stream().playlist([](const Result<std::string>&) {});
      }
      std::this_thread::yield();
    }
  });
  for (int round = 0; round < 20; ++round) {
    ASSERT_TRUE(patch("gate", {{"enabled", round % 3 != 0}}));
    ASSERT_TRUE(patch("yard", {{"labels", {"person"}}, {"detector", {{"model", formatted("model-{}", round % 2)}}}}));
    wait_for_more("yard frame");
  }
  ASSERT_TRUE(settings->change([](const Configuration& now) { return now.remove_camera("gate"); }));
  fleet->stop();
  ASSERT_TRUE(patch("yard", {{"labels", {"car"}}}));
  EXPECT_EQ(state_of("yard"), State::stopped);
}

TEST(ModelPool, SaysWhyAModelIsMissingAndCancelsALoadThatIsNoLongerWanted) {
  ModelPool pool([](const std::string& name, auto&&, std::stop_token stop) -> Result<vision::LoadedDetector> {
    while (name == "endless" && !stop.stop_requested()) std::this_thread::yield();
    return fail(Fault::not_found, "no {}", name);
  });
  pool.want({"absent", "endless"});
  while (pool.status().front().state == ModelStatus::State::loading) std::this_thread::yield();
  pool.want({"absent"});

  ASSERT_EQ(pool.status().size(), 1);
  EXPECT_EQ(pool.status().front().note, "no absent");
  EXPECT_EQ(pool.find("absent"), nullptr);
}

}  // namespace
}  // namespace watchword::camera
