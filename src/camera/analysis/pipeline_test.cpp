#include "camera/analysis/pipeline.hpp"

#include <gmock/gmock.h>

#include "base/testing.hpp"
#include "camera/analysis/testing.hpp"
#include "media/testing.hpp"
#include "sched/testing.hpp"

namespace watchword::camera {
namespace {

using ::testing::Contains;
using ::testing::Field;
using testing::ScriptedDetector;

config::Analysis with_model(const std::string& model) {
  return {.region_model = model, .sweep_model = model, .vision = {.labels = {"person"}}};
}

struct PipelineTest : ::testing::Test {
  testing::TemporaryFolder folder;
  std::vector<media::Packet> packets = testing::camera_packets(folder.path() / "clip.mp4", 36);
  std::size_t sent = 0;

  std::map<std::string, std::shared_ptr<ScriptedDetector>> models{{"old", std::make_shared<ScriptedDetector>()},
                                                                  {"new", std::make_shared<ScriptedDetector>()}};
  sched::ManualExecutor frames;
  sched::ManualExecutor regions;
  sched::ManualExecutor sweeps;
  std::vector<events::Event> events;
  Services services{frames,
                    regions,
                    sweeps,
                    [this](const std::string& name) { return models[name]; },
                    {.event = [this](events::Event event) { events.push_back(std::move(event)); },
                     .observation = [](const std::string&, const Observation&) {}}};
  Pipeline pipeline{"gate", with_model("old"), services};

  void play(std::size_t count) {
    for (const std::size_t end = sent + count; sent < end; ++sent) {
      pipeline.add(packets.at(sent));
      frames.run_all();
    }
  }

  sched::Counts counts(const std::string& stage) const {
    const PipelineStats stats = pipeline.stats();
    return std::ranges::find(stats.stages, stage, &StageStats::name)->ledger.counts;
  }

  void TearDown() override {
    for (const StageStats& stage : pipeline.stats().stages) EXPECT_TRUE(stage.ledger.counts.balances()) << stage.name;
  }
};

TEST_F(PipelineTest, EveryFrameIsAnalysedWhileDetectionNeverRuns) {
  play(36);
  EXPECT_EQ(counts("motion").completed, 36);
  EXPECT_EQ(counts("detect.region").queued, 1);
  EXPECT_GT(counts("detect.region").replaced, 0);
  EXPECT_EQ(pipeline.stats().frame_age.count, 36);
  EXPECT_NEAR(pipeline.stats().fps, 10, 0.01);
}

TEST_F(PipelineTest, AResultIsTakenWhenNothingHasChanged) {
  play(25);
  models["old"]->meanwhile = [&] { pipeline.configure(with_model("old")); };
  sweeps.run_all();
  EXPECT_EQ(counts("detect.sweep").completed, 1);
  EXPECT_EQ(counts("detect.sweep").stale, 0);
}

TEST_F(PipelineTest, ACameraSwitchDiscardsTheResultInFlightAsStale) {
  play(25);
  models["old"]->meanwhile = [&] { pipeline.end_stream(); };
  sweeps.run_all();
  EXPECT_EQ(counts("detect.sweep").stale, 1);
  EXPECT_EQ(counts("detect.region").cancelled, 1);
}

TEST_F(PipelineTest, AModelChangeDiscardsTheResultInFlightAsStale) {
  play(20);
  models["old"]->meanwhile = [&] { pipeline.configure(with_model("new")); };
  regions.run_all();
  EXPECT_EQ(counts("detect.region").stale, 1);

  play(15);
  regions.run_all();
  EXPECT_EQ(models["old"]->searches, 1);
  EXPECT_EQ(models["new"]->searches, 1);
  EXPECT_EQ(counts("detect.region").stale, 1);
}

TEST_F(PipelineTest, TheOldModelServesUntilTheNewOneIsLoaded) {
  play(10);
  pipeline.configure(with_model("loading"));
  play(15);
  models["old"]->meanwhile = [&] {
    models["loading"] = models["new"];
    play(1);
  };
  regions.run_one();
  EXPECT_EQ(models["old"]->searches, 1);
  EXPECT_EQ(counts("detect.region").stale, 1);
}

TEST_F(PipelineTest, ADecoderThatFallsBehindSkipsToTheNextKeyframe) {
  for (media::Packet packet : std::span(packets).first(10)) {
    packet.bytes = Idler::max_backlog_bytes / 4;
    pipeline.add(packet);
  }
  EXPECT_EQ(counts("decode").queued, 4);
  EXPECT_EQ(counts("decode").refused, 6);

  play(3);
  EXPECT_EQ(counts("decode").evicted, 4);
  EXPECT_EQ(counts("decode").completed, 3);
  EXPECT_EQ(pipeline.stats().frames_corrupt, 0);
}

TEST_F(PipelineTest, TheEndOfAStreamEndsItsTracksWithTheirSummaryAndPicture) {
  pipeline.configure({.vision = {.labels = {"unknown"}}});
  play(36);
  ASSERT_THAT(events, Contains(Field(&events::Event::type, events::Type::object_start)));
  pipeline.end_stream();

  const auto ended = std::ranges::find(events, events::Type::object_end, &events::Event::type);
  ASSERT_NE(ended, events.end());
  EXPECT_EQ(ended->camera, "gate");
  ASSERT_GT(ended->summary->path.size(), 5);
  EXPECT_EQ(ended->summary->path.front().time, ended->summary->start);
  EXPECT_EQ(ended->summary->path.back().box, ended->track->box);
  EXPECT_TRUE(ended->thumbnail.starts_with("\xFF\xD8"));
}

TEST_F(PipelineTest, PicturesAreEncodedOnlyWhileSomeoneLooks) {
  play(5);
  EXPECT_EQ(counts("jpeg").offered, 0);

  int pictures = 0;
  pipeline.preview().watch(80, [&](const Preview::Jpeg& jpeg) { return jpeg && ++pictures < 3; });
  frames.run_all();
  play(10);
  EXPECT_EQ(pictures, 3);
  EXPECT_EQ(counts("jpeg").offered, 3);
}

TEST_F(PipelineTest, EachStepGivesUpItsOwnWorkAndNoFrameOfAMovingScene) {
  services.pressure.step = Step::sweeps;
  play(1);
  pipeline.preview().watch(80, [](const Preview::Jpeg&) { return true; });
  play(11);
  EXPECT_EQ(counts("jpeg").refused + counts("detect.region").refused, 0);
  services.pressure.step = Step::quiet_cameras;
  play(24);
  EXPECT_GT(counts("jpeg").refused, 20);
  EXPECT_GT(counts("detect.region").refused, 0);
  EXPECT_EQ(counts("detect.sweep").accepted, 1);
  EXPECT_EQ(counts("motion").completed, 36);
}

TEST(LoopDetectors, ASlowModelGivenToBothLoopsOnlySweeps) {
  auto detector = std::make_shared<ScriptedDetector>();
  detector->slow = true;
  const LoopDetectors chosen = choose_detectors(with_model("slow"), [&](const std::string&) { return detector; });
  EXPECT_EQ(chosen, (LoopDetectors{nullptr, detector}));
}

TEST(LoopDetectors, NoModelIsNeededForUnknownThingsAlone) {
  EXPECT_TRUE(models_needed(config::Analysis{.vision = {.labels = {"unknown"}}}).empty());
}

TEST(LoopDetectors, AMistypedLabelIsPointedOut) {
  const config::Analysis analysis{.vision = {.labels = {"persn", "unknown"}}};
  EXPECT_THAT(unknown_labels(analysis, {std::make_shared<ScriptedDetector>()}),
              ::testing::ElementsAre("the model has no label \"persn\"; did you mean \"person\"?"));
}

}  // namespace
}  // namespace watchword::camera
