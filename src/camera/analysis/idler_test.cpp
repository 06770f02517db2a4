#include "camera/analysis/idler.hpp"

#include <gmock/gmock.h>

#include "camera/analysis/pipeline.hpp"
#include "media/encoder.hpp"
#include "media/testing.hpp"
#include "sched/testing.hpp"

namespace watchword::camera {
namespace {

constexpr media::Size idle_size{160, 120};
constexpr int out_of_sight = 1000;

/// Sends ten frames a second to a camera that may idle, and to one that may not.
struct IdlerTest : ::testing::Test {
  struct Watcher {
    Watcher(sched::Executor& executor, bool idles)
        : services{executor,
                   executor,
                   executor,
                   [](const std::string&) { return nullptr; },
                   {.event = [this](const events::Event& event) { events.emplace_back(event.type, event.media_time); },
                    .observation = [](const std::string&, const Observation&) {}}},
          pipeline("gate", {.vision = {.labels = {"unknown"}}, .idles_on_keyframes = idles}, services) {}

    sched::Counts counts(const std::string& stage) const {
      const PipelineStats stats = pipeline.stats();
      return std::ranges::find(stats.stages, stage, &StageStats::name)->ledger.counts;
    }

    std::vector<std::pair<events::Type, MediaTime>> events;
    Services services;
    Pipeline pipeline;
  };

  void send(const media::Image& image) {
    const media::Frame frame = media::to_frame(image, MediaTime(std::chrono::milliseconds(100) * (sent + 1)));
    if (!encoder) encoder = media::Encoder::open(media::PictureFormat::of(frame)).value();
    media::Packet packet = encoder->encode(frame, sent++ % keyframe_interval == 0).value();
    packet.arrival = mono_now();
    for (Watcher* watcher : {&idling, &awake}) watcher->pipeline.add(packet);
    executor.run_all();
  }

  void stand_still(int frames) {
    for (int frame = 0; frame < frames; ++frame) send(testing::walking_box(idle_size, out_of_sight));
  }

  bool is_idle() const { return idling.pipeline.stats().idle; }

  void TearDown() override {
    for (const StageStats& stage : idling.pipeline.stats().stages)
      EXPECT_TRUE(stage.ledger.counts.balances()) << stage.name;
    EXPECT_EQ(idling.counts("decode").offered, sent);
  }

  int keyframe_interval = 20;
  int sent = 0;
  std::optional<media::Encoder> encoder;
  sched::ManualExecutor executor;
  Watcher idling{executor, true};
  Watcher awake{executor, false};
};

TEST_F(IdlerTest, AStillSceneIsOnlySampled) {
  stand_still(141);
  EXPECT_TRUE(is_idle());
  EXPECT_EQ(idling.counts("decode").completed, 40);
  EXPECT_EQ(idling.counts("decode").replaced, 100);
  EXPECT_LT(idling.counts("sample").completed, 35);
  EXPECT_EQ(awake.counts("decode").completed, 141);
}

TEST_F(IdlerTest, WhatPassesBetweenTwoKeyframesRaisesTheSameEventsAtTheSameTimes) {
  stand_still(63);
  ASSERT_TRUE(is_idle());
  for (int step = 0; step < 14; ++step) send(testing::walking_box(idle_size, 3 * step));
  EXPECT_FALSE(is_idle());
  stand_still(100);
  EXPECT_THAT(awake.events, ::testing::Contains(::testing::Key(events::Type::object_start)));
  EXPECT_EQ(idling.events, awake.events);
  EXPECT_TRUE(is_idle());
}

TEST_F(IdlerTest, ASingleFrameWithAThingInItIsNoticedByItsSize) {
  stand_still(66);
  send(testing::walking_box(idle_size, 10));
  EXPECT_FALSE(is_idle());
}

TEST_F(IdlerTest, AClockInThePictureDoesNotKeepItAwake) {
  for (int frame = 0; frame < 200; ++frame) {
    media::Image image = testing::walking_box(idle_size, out_of_sight);
    // Too thin to be motion.
    std::fill_n(image.rgb.begin() + (4 * idle_size.width + 8) * 3, 16 * 3, frame / 10 % 2 == 0 ? 110 : 220);
    send(image);
  }
  EXPECT_TRUE(is_idle());
  EXPECT_GT(idling.counts("decode").completed, 40);
  EXPECT_GE(idling.counts("decode").replaced, 60);
}

TEST_F(IdlerTest, AStreamWithRareKeyframesIsDecodedWhole) {
  keyframe_interval = 70;
  stand_still(150);
  EXPECT_EQ(idling.counts("motion").completed, 150);
}

TEST_F(IdlerTest, ALateKeyframeLosesNoFrame) {
  stand_still(41);
  ASSERT_TRUE(is_idle());
  keyframe_interval = 1000;
  stand_still(70);
  EXPECT_EQ(idling.counts("decode").completed, 111);
}

TEST_F(IdlerTest, APreviewGetsEveryFrameButASnapshotWakesNothing) {
  stand_still(45);
  idling.pipeline.preview().watch(80, [](const Preview::Jpeg&) { return false; });
  stand_still(10);
  EXPECT_TRUE(is_idle());
  idling.pipeline.preview().watch(80, [](const Preview::Jpeg&) { return true; });
  stand_still(80);
  EXPECT_EQ(idling.counts("decode").completed, 135);
}

}  // namespace
}  // namespace watchword::camera
