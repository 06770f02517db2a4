#include "vision/analyzer.hpp"

#include <gmock/gmock.h>

#include <deque>

#include "vision/testing.hpp"

namespace watchword::vision {
namespace {

using staged::figure_at;
using staged::Scene;
using staged::SceneDetector;
using ::testing::ElementsAre;
using ::testing::IsEmpty;

/// Plays generated footage through an analyzer, and hands its results back late as the server does.
class Watching : public ::testing::Test {
 protected:
  /// `script` gives the scene for each time since this call.
  void play(double seconds, const std::function<Scene(double)>& script) {
    analyzer.configure(settings, models);
    const double start = now;
    for (int frame = 0; frame < std::lround(seconds * fps); ++frame, now = start + frame / fps) {
      for (; !pending.empty() && to_seconds(pending.front().time) + delay <= now; pending.pop_front())
        analyzer.accept(pending.front());
      const Scene scene = script(now - start);
      last = analyzer.analyze(scene.film(now));
      std::ranges::copy(last.events, std::back_inserter(events));
      for (const auto& task : {last.region_task, last.sweep_task}) {
        if (!task) continue;
        ++(task->loop == Loop::region ? region_runs : sweeps);
        pending.push_back(run_detection(SceneDetector(model_is_blind ? Scene{}.things : scene.things), *task).value());
      }
    }
  }

  /// With no model, a thing can only be unknown.
  void use(const LoopModels& available) {
    models = available;
    if (!models.sweep) settings.labels = {"unknown"};
  }

  void hold(double seconds, const Scene& scene = {}) {
    play(seconds, [&](double) { return scene; });
  }

  /// Moves a thing sideways at a quarter of the picture a second, in front of `scenery`.
  void move(staged::Thing thing, float to, const Scene& scenery = {}) {
    const float from = thing.box.left;
    play(std::abs(to - from) * 4, [&](double time) {
      Scene scene = scenery;
      thing.box.left = from + std::copysign(time / 4, to - from);
      scene.things.push_back(thing);
      return scene;
    });
  }

  void walk_across(const staged::Thing& thing = figure_at(-0.2), const Scene& scenery = {}) {
    move(thing, 1.1F, scenery);
    hold(3, scenery);
  }

  std::vector<std::string> told() { return staged::describe(std::exchange(events, {})); }

  std::vector<events::TrackView> confirmed() const {
    std::vector<events::TrackView> tracks = last.tracks;
    std::erase_if(tracks, [](const events::TrackView& track) { return !track.confirmed; });
    return tracks;
  }

  config::Vision settings;
  LoopModels models{SceneDetector({}).traits(), SceneDetector({}).traits()};
  double fps = 10;
  double delay = 0;
  bool model_is_blind = false;

  Analyzer analyzer{settings, models};
  double now = 0;
  std::deque<DetectionResult> pending;
  Analysis last;
  std::vector<events::Event> events;
  int region_runs = 0;
  int sweeps = 0;
};

TEST_F(Watching, AWalkerRaisesEachEventOnceAtAnyFrameRate) {
  settings.lines = {{"middle", {0.5F, 0}, {0.5F, 1}}};
  settings.zones = {{"far", {{0.7F, 0}, {1, 0}, {1, 1}, {0.7F, 1}}}};
  for (const double rate : {5, 30}) {
    fps = rate;
    walk_across();
    ASSERT_FALSE(events.empty());
    EXPECT_EQ(events.front().type, events::Type::motion_start);
    EXPECT_EQ(events.back().type, events::Type::motion_end);
    EXPECT_THAT(told(), ElementsAre("object.start", "line.cross left_to_right", "zone.enter far", "zone.exit far",
                                    "object.end"));
  }
}

TEST_F(Watching, AStillSceneCostsNoRegionRunsAndFewSweeps) {
  fps = 2;
  hold(30);
  EXPECT_EQ(region_runs, 0);
  EXPECT_EQ(sweeps, 2);
  EXPECT_THAT(events, IsEmpty());
}

TEST_F(Watching, SweepsThatAddNothingGrowRareUnlessTheyHaveTiles) {
  const auto sweeps_while_pacing = [&] {
    sweeps = 0;
    play(24, [](double time) { return Scene{{figure_at(0.45 + 0.3 * std::sin(time / 2))}}; });
    return sweeps;
  };
  EXPECT_LE(sweeps_while_pacing(), 6);
  EXPECT_EQ(confirmed().size(), 1U);
  settings.sweep.tiles = 2;
  EXPECT_GE(sweeps_while_pacing(), 12);
}

TEST_F(Watching, ASignpostThatLooksLikeAPersonRaisesNothingAsPeoplePass) {
  const Scene signpost{{{figure_at(0.5, 0.38).box, 190, "person", 0.6F}}};
  hold(1, signpost);
  for (int pass = 0; pass < 2; ++pass) {
    walk_across(figure_at(-0.2), signpost);
    EXPECT_THAT(told(), ElementsAre("object.start", "object.end"));
  }
}

TEST_F(Watching, AParkedCarIsOneTrackForHoursThoughTheModelLosesIt) {
  staged::Thing car{{-0.4F, 0.4F, 0.3F, 0.2F}, 190, "car"};
  move(car, 0.4F);
  car.box.left = 0.4F;
  hold(13, {{car}});
  EXPECT_THAT(told(), ElementsAre("object.start"));
  const auto id = confirmed().at(0).id;

  model_is_blind = true;
  fps = 1.0 / 120;
  play(3 * 3600, [&](double time) { return Scene{{car}, static_cast<float>(1 - time / (8 * 3600))}; });
  EXPECT_THAT(told(), IsEmpty());

  model_is_blind = false;
  fps = 10;
  const Scene dusk{.gain = 0.63F};
  walk_across(figure_at(-0.2, 0.42), {{car}, dusk.gain});
  EXPECT_THAT(told(), ElementsAre("object.start", "object.end"));
  move(car, 0.65F, dusk);
  ASSERT_EQ(confirmed().size(), 1U);
  EXPECT_EQ(confirmed()[0].id, id);
  EXPECT_NEAR(confirmed()[0].box.left, 0.63, 0.04);
  EXPECT_THAT(told(), IsEmpty());
}

TEST_F(Watching, APersonWhoStandsStillStaysOneTrackWithOrWithoutAModel) {
  for (const LoopModels& available : {models, LoopModels{}}) {
    use(available);
    move(figure_at(-0.2), 0.4F);
    hold(15, {{figure_at(0.4)}});
    EXPECT_EQ(confirmed().size(), 1U);
    walk_across(figure_at(0.4));
    EXPECT_THAT(told(), ElementsAre("object.start", "object.end"));
  }
}

TEST_F(Watching, ACarThatDrivesOffIsNotConfusedWithItsGhost) {
  for (const LoopModels& available : {models, LoopModels{}}) {
    for (const int shade : {20, 170}) {
      for (const double rate : {5, 10, 25}) {
        use(available);
        staged::Thing car{{-0.4F, 0.4F, 0.3F, 0.2F}, shade, "car"};
        fps = 10;
        move(car, 0.1F);
        car.box.left = 0.1F;
        fps = 2;
        hold(13, {{car}});
        fps = rate;
        move(car, 1.1F);
        fps = 2;
        hold(3);
        EXPECT_THAT(told(), ElementsAre("object.start", "object.end"))
            << "shade " << shade << " at " << rate << " fps, model " << models.sweep.has_value();
      }
    }
  }
}

TEST_F(Watching, AThingAtRestThatDisappearsEnds) {
  move(figure_at(-0.2), 0.4F);
  hold(13, {{figure_at(0.4)}});
  hold(5);
  EXPECT_THAT(told(), ElementsAre("object.start", "object.end"));
}

TEST_F(Watching, ACarThatWasAlwaysThereIsShownButCountsOnlyOnceItMoves) {
  const staged::Thing car{{0.2F, 0.4F, 0.3F, 0.2F}, 190, "car"};
  hold(8, {{car}});
  EXPECT_THAT(told(), IsEmpty());
  ASSERT_EQ(last.tracks.size(), 1U);
  EXPECT_EQ(last.tracks[0].label, "car");
  walk_across(car);
  EXPECT_THAT(told(), ElementsAre("object.start", "object.end"));
}

TEST_F(Watching, APersonWhoWasAlwaysThereCountsAtOnce) {
  hold(1, {{figure_at(0.3)}});
  EXPECT_THAT(told(), ElementsAre("object.start"));
  hold(20, {{figure_at(0.3)}});
  walk_across(figure_at(0.3));
  EXPECT_THAT(told(), ElementsAre("object.end"));
}

TEST_F(Watching, ADismissedThingIsSilentButSomeoneWhoWalksToItsPlaceIsNot) {
  settings.dismissed = {{"person", figure_at(0.7).box}};
  hold(5, {{figure_at(0.7)}});
  EXPECT_THAT(told(), IsEmpty());
  hold(15);
  move(figure_at(-0.2), 0.7F);
  hold(5, {{figure_at(0.7)}});
  EXPECT_THAT(told(), ElementsAre("object.start"));
}

TEST_F(Watching, ADismissedThingCountsOnceItWalksOff) {
  settings.dismissed = {{"person", figure_at(0.3).box}};
  hold(3, {{figure_at(0.3)}});
  EXPECT_THAT(told(), IsEmpty());
  walk_across(figure_at(0.3));
  EXPECT_THAT(told(), ElementsAre("object.start", "object.end"));
}

TEST_F(Watching, ALabelsFilterLeavesOutOnlyThatLabel) {
  settings.objects = {{.label = "person", .min_area = 0.1F}};
  walk_across();
  EXPECT_THAT(told(), IsEmpty());
  walk_across({figure_at(-0.2).box, 30, "car"});
  EXPECT_THAT(told(), ElementsAre("object.start", "object.end"));
}

TEST_F(Watching, AParkedCarKeepsItsTrackBehindATruck) {
  staged::Thing car{{-0.3F, 0.4F, 0.2F, 0.15F}, 190, "car"};
  staged::Thing truck{{-0.5F, 0.3F, 0.4F, 0.4F}, 20, "truck"};
  move(car, 0.4F);
  car.box.left = 0.4F;
  hold(4, {{car}});
  const auto id = confirmed().at(0).id;
  move(truck, 0.3F, {{car}});
  truck.box.left = 0.3F;
  hold(20, {{car, truck}});
  walk_across(truck, {{car}});
  ASSERT_EQ(confirmed().size(), 1U);
  EXPECT_EQ(confirmed()[0].id, id);
}

TEST_F(Watching, OneWhoWalksBehindAParkedTruckIsNotDrawnOnItAndKeepsTheirTrack) {
  const staged::Thing truck{{0.4F, 0.3F, 0.35F, 0.45F}, 190, "truck"};
  const auto from = [&](double start) {
    return [=](double time) { return Scene{{figure_at(start + time / 4), truck}}; };
  };
  hold(4, {{truck}});
  play(1.6, from(-0.1));
  const auto id = confirmed().at(0).id;
  play(1.2, from(0.3));
  EXPECT_THAT(confirmed(), IsEmpty());
  play(1.1, from(0.6));
  ASSERT_EQ(confirmed().size(), 1U);
  EXPECT_EQ(confirmed()[0].id, id);
}

TEST_F(Watching, APersonWhoGetsIntoATruckEndsWhileItStays) {
  staged::Thing truck{{-0.5F, 0.3F, 0.4F, 0.4F}, 190, "truck"};
  hold(4, {{figure_at(0.5)}});
  move(truck, 0.3F, {{figure_at(0.5)}});
  truck.box.left = 0.3F;
  hold(25, {{truck}});
  ASSERT_EQ(confirmed().size(), 1U);
  EXPECT_EQ(confirmed()[0].label, "truck");
}

TEST_F(Watching, TwoPeopleWhoCrossKeepTheirIdentities) {
  const auto crossing = [](double time) {
    return Scene{{figure_at(-0.2 + time / 4, 0.4, 20), figure_at(1.1 - time / 4, 0.42, 190)}};
  };
  play(2, crossing);
  const auto before = confirmed();
  play(2, [&](double time) { return crossing(time + 2); });
  const auto after = confirmed();
  ASSERT_EQ(before.size(), 2U);
  ASSERT_EQ(after.size(), 2U);
  for (const int i : {0, 1}) {
    EXPECT_EQ(after[i].id, before[i].id);
    EXPECT_NE(after[i].box.left < 0.5F, before[i].box.left < 0.5F);
  }
}

TEST_F(Watching, ALateSweepLabelsTheTrackThatWasThereAndNotTheOneThatIsNow) {
  models.region.reset();
  delay = 1.7;
  settings.lines = {{"middle", {0.4F, 0}, {0.4F, 1}}};
  // The second thing, which no model knows, is in the person's old place just as the result arrives.
  play(4.2, [](double time) {
    return Scene{{figure_at(-0.2 + time / 4), {figure_at(-0.625 + time / 4).box, 30, "robot"}}};
  });
  ASSERT_EQ(last.tracks.size(), 2U);
  ASSERT_EQ(confirmed().size(), 1U);
  EXPECT_EQ(confirmed()[0].label, "person");
  EXPECT_GT(iou(confirmed()[0].box, figure_at(0.825).box), 0.7);
  EXPECT_THAT(told(), ElementsAre("object.start", "line.cross left_to_right"));
}

TEST_F(Watching, AVisitorWhoHasLeftWhenASlowModelAnswersIsStillReported) {
  models.region.reset();
  delay = 6;
  settings.lines = {{"middle", {0.5F, 0}, {0.5F, 1}}};
  hold(7);
  play(1.8, [](double time) { return Scene{{figure_at(-0.1 + time / 1.5)}}; });
  hold(2);
  EXPECT_THAT(told(), IsEmpty());
  hold(8);
  EXPECT_THAT(told(), ElementsAre("object.start", "line.cross left_to_right", "object.end"));
}

TEST_F(Watching, AnUnwantedThingCountsOnlyAsUnknown) {
  const staged::Thing horse{figure_at(-0.2).box, 30, "horse"};
  walk_across(horse);
  EXPECT_THAT(told(), IsEmpty());
  settings.labels = {"person", "unknown"};
  move(horse, 0.5F);
  EXPECT_EQ(confirmed().at(0).label, "unknown");
}

TEST_F(Watching, WithoutAModelOrWithDetectionOffThereIsMotionButNoObject) {
  const LoopModels loaded = std::exchange(models, {});
  for (int round = 0; round < 2; ++round) {
    walk_across();
    EXPECT_THAT(events, ElementsAre(::testing::Field(&events::Event::type, events::Type::motion_start),
                                    ::testing::Field(&events::Event::type, events::Type::motion_end)));
    events.clear();
    models = loaded;
    settings.region.enabled = settings.sweep.enabled = false;
  }
}

TEST_F(Watching, APersonWhoCameWhileTheModelLoadedIsReportedFromTheirFirstSighting) {
  const LoopModels loaded = std::exchange(models, {});
  move(figure_at(-0.2), 0.5F);
  const double loaded_at = now;
  models = loaded;
  move(figure_at(0.5), 0.7F);
  ASSERT_EQ(events.back().type, events::Type::object_start);
  EXPECT_EQ(events.back().track->label, "person");
  EXPECT_LT(to_seconds(events.back().media_time), loaded_at - 1);
  EXPECT_LT(events.back().track->box.left, 0.1);
}

TEST_F(Watching, ATrackEndsWhenItsLabelIsNoLongerWanted) {
  move(figure_at(-0.2), 0.3F);
  settings.labels = {"car"};
  move(figure_at(0.3), 0.7F);
  EXPECT_THAT(told(), ElementsAre("object.start", "object.end"));
}

TEST_F(Watching, NothingInAMaskCountsHoweverSlowlyItMoves) {
  settings.motion.masks = {{{0, 0.3F}, {1, 0.3F}, {1, 0.7F}, {0, 0.7F}}};
  settings.sweep.interval = std::chrono::milliseconds(100);
  fps = 2;
  play(40, [](double time) { return Scene{{figure_at(0.1 + time / 100)}}; });
  EXPECT_THAT(events, IsEmpty());
}

TEST_F(Watching, AThingThatCreepsIsNoticed) {
  fps = 1;
  play(200, [](double time) { return Scene{{{figure_at(0.1 + time / 500).box, 30, "car"}}}; });
  EXPECT_THAT(told(), ElementsAre("object.start"));
}

TEST_F(Watching, WantingOnlyUnknownAsksNoModel) {
  settings.labels = {"unknown"};
  walk_across();
  EXPECT_THAT(told(), ElementsAre("object.start", "object.end"));
  EXPECT_EQ(region_runs + sweeps, 0);
}

TEST_F(Watching, ATrackLivesThroughALightSwitchAndAChangeOfSize) {
  move(figure_at(-0.2), 0.3F);
  move(figure_at(0.3), 0.6F, {.gain = 0.5F});
  walk_across(figure_at(0.6), {.gain = 0.5F, .size = {256, 192}});
  EXPECT_THAT(told(), ElementsAre("object.start", "scene.change", "object.end"));
}

TEST_F(Watching, OneWhoStandsInTheDarkIsFoundWhenTheLightComesOn) {
  hold(6, {.gain = 0.3F});
  hold(2, {{figure_at(0.5)}});
  EXPECT_THAT(told(), ::testing::UnorderedElementsAre("scene.change", "object.start"));
}

TEST_F(Watching, FinishingEndsAllThatIsOpenAndNumbersAreNotUsedAgain) {
  move(figure_at(-0.2), 0.4F);
  const auto id = confirmed().at(0).id;
  EXPECT_THAT(analyzer.finish(), ElementsAre(::testing::Field(&events::Event::type, events::Type::object_end),
                                             ::testing::Field(&events::Event::type, events::Type::motion_end)));
  EXPECT_THAT(analyzer.finish(), IsEmpty());
  move(figure_at(-0.2), 0.4F);
  EXPECT_GT(confirmed().at(0).id, id);
}

TEST_F(Watching, AnyPictureSizeIsSafe) {
  for (const media::Size size : {media::Size{1, 1}, {2, 2}, {3, 500}, {700, 1}, {33, 17}}) {
    move(figure_at(0.1), 0.3F, {.size = size});
    for (const events::TrackView& track : last.tracks) EXPECT_GT(share_inside(track.box, whole_picture), 0.99);
  }
  EXPECT_GT(sweeps, 0);
}

}  // namespace
}  // namespace watchword::vision
