#include "camera/history.hpp"

#include <gmock/gmock.h>

#include "base/testing.hpp"

namespace watchword::camera {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;

const Polygon window{{0, 0}, {0.3F, 0}, {0.3F, 0.3F}};
const Polygon garden{{0.5F, 0.5F}, {1, 0.5F}, {1, 1}};

config::Camera gate_with(std::vector<Polygon> masks) {
  config::Camera camera{.id = "gate"};
  camera.analysis.vision.privacy_masks = std::move(masks);
  camera.recording.limits = {5'000'000'000, std::chrono::days(90)};
  return camera;
}

std::vector<Polygon> masks_at(const Past& past, int moment) {
  return Past::parse(past.text()).value().masks("gate", {from_epoch_ms(moment), from_epoch_ms(moment + 1)});
}

TEST(Past, ANewMaskCoversOldFootageAndAnOldMaskStaysOnItsOwn) {
  Past past;
  past.update({gate_with({})}, "", from_epoch_ms(10));
  past.update({gate_with({window})}, "", from_epoch_ms(20));
  EXPECT_THAT(masks_at(past, 15), ElementsAre(window));
  past.update({gate_with({garden})}, "", from_epoch_ms(30));
  EXPECT_THAT(masks_at(past, 25), ElementsAre(window, garden));
  past.update({gate_with({})}, "", from_epoch_ms(40));
  EXPECT_THAT(masks_at(past, 15), IsEmpty());
  EXPECT_THAT(masks_at(past, 25), ElementsAre(window));
  EXPECT_THAT(masks_at(past, 45), IsEmpty());
}

TEST(Past, ARemovedCamerasMasksHoldEvenWhenItsNameIsUsedAgain) {
  Past past;
  past.update({gate_with({})}, "", from_epoch_ms(10));
  past.update({gate_with({window})}, "", from_epoch_ms(20));
  EXPECT_THAT(past.update({}, "", from_epoch_ms(30)), ElementsAre("gate"));
  EXPECT_THAT(masks_at(past, 31), ElementsAre(window));
  past.update({gate_with({})}, "", from_epoch_ms(40));
  EXPECT_THAT(masks_at(past, 15), ElementsAre(window));
  EXPECT_THAT(masks_at(past, 45), IsEmpty());
}

config::Camera gate_turned(int rotate, std::vector<Polygon> masks) {
  config::Camera camera = gate_with(std::move(masks));
  camera.source.rotate = rotate;
  return camera;
}

const Polygon top_left{{0, 0}, {0.25F, 0}, {0, 0.5F}};
const Polygon top_right{{1, 0}, {1, 0.25F}, {0.5F, 0}};  // The same place, after a quarter turn.

TEST(Past, AMaskCoversItsPlaceInFootageOfEitherRotation) {
  Past past;
  past.update({gate_with({})}, "", from_epoch_ms(10'000));
  past.update({gate_turned(90, {})}, "", from_epoch_ms(20'000));
  past.update({gate_turned(90, {top_right})}, "", from_epoch_ms(30'000));
  EXPECT_THAT(masks_at(past, 15'000), ElementsAre(top_left));
  EXPECT_THAT(masks_at(past, 20'500), ElementsAre(top_left, top_right));
  EXPECT_THAT(masks_at(past, 28'000), ElementsAre(top_right));
  EXPECT_THAT(past.masks("gate", {from_epoch_ms(15'000), from_epoch_ms(20'500)}), ElementsAre(top_left));
}

TEST(Past, AMaskThatIsNotDrawnAgainKeepsHidingItsPlaceAfterATurn) {
  Past past;
  const auto live_after = [&](const config::Camera& camera, int moment) {
    past.update({camera}, "", from_epoch_ms(moment));
    return Past::parse(past.text()).value().live_masks(camera);
  };
  EXPECT_THAT(live_after(gate_with({top_left}), 10'000), ElementsAre(top_left));
  EXPECT_THAT(live_after(gate_turned(90, {top_left}), 20'000), ElementsAre(top_left, top_right));
  EXPECT_THAT(live_after(gate_turned(90, {top_left, garden}), 30'000), ElementsAre(top_left, garden, top_right));
  EXPECT_THAT(live_after(gate_turned(90, {garden}), 40'000), ElementsAre(garden));
  EXPECT_THAT(masks_at(past, 28'000), ElementsAre(top_left, top_right, garden));
}

TEST(Past, ANodeThatNeverHadACameraDoesNotRemoveIt) {
  Past past;
  past.update({gate_with({})}, "a", from_epoch_ms(10));
  EXPECT_THAT(past.update({}, "b", from_epoch_ms(20)), IsEmpty());
  EXPECT_THAT(past.update({}, "a", from_epoch_ms(30)), ElementsAre("gate"));
}

TEST(History, ACameraTakenFromTheFileOfAStoppedServerKeepsItsRetentionAndLosesItsRights) {
  const testing::TemporaryFolder folder;
  const auto database = store::Database::open(folder.path()).value();
  std::vector<std::string> revoked;
  const auto revoke = [&](const std::string& camera) {
    revoked.push_back(camera);
    return Result<>();
  };
  ASSERT_TRUE(History(*database, revoke).open({gate_with({window})}));
  EXPECT_THAT(revoked, IsEmpty());
  for (int start = 0; start < 2; ++start) {
    History history(*database, revoke);
    ASSERT_TRUE(history.open({}));
    EXPECT_EQ(history.past()->cameras.at("gate").recording.limits, gate_with({}).recording.limits);
    EXPECT_THAT(masks_at(*history.past(), 0), ElementsAre(window));
    EXPECT_THAT(revoked, ElementsAre("gate"));
  }
}

TEST(History, ACameraThatWentBeforeTheHistoryBeganKeepsWhatWasSavedForIt) {
  const testing::TemporaryFolder folder;
  const auto database = store::Database::open(folder.path()).value();
  ASSERT_TRUE(database->update_setting("changes", [&](auto&&) {
    return std::string(R"({"version": 1, "detector": {}, "cameras": [
      {"id": "gate", "removed": "", "login": "", "hosts": ["camera"], "keys": {
        "privacy_masks": {"file": "", "patch": [[[0, 0], [0.3, 0], [0.3, 0.3]]]},
        "recording": {"file": "", "patch": {"pre_roll": "never"}},
        "storage": {"file": "", "patch": {"max_size": "5GB", "max_age": "90d", "event_footage_age": null}}}}]})");
  }));
  std::vector<store::Entry> events{events::Event{.camera = "gate", .type = events::Type::scene_change}};
  ASSERT_TRUE(database->add_events(events));
  History history(*database, [](const std::string&) { return Result<>(); });
  ASSERT_TRUE(history.open({}));
  EXPECT_THAT(masks_at(*history.past(), 0), ElementsAre(window));
  EXPECT_EQ(history.past()->cameras.at("gate").recording.limits, gate_with({}).recording.limits);
}

TEST(History, ACameraIsForgottenOnlyOnceItsRightsHaveEnded) {
  const testing::TemporaryFolder folder;
  const auto database = store::Database::open(folder.path()).value();
  Past past;
  past.update({gate_with({})}, "", from_epoch_ms(10));
  past.update({}, "", from_epoch_ms(20));
  ASSERT_TRUE(database->update_setting("cameras", [&](auto&&) { return past.text(); }));
  for (const bool works : {false, true}) {
    std::vector<std::string> revoked;
    History history(*database, [&](const std::string& camera) -> Result<> {
      revoked.push_back(camera);
      if (!works) return fail(Fault::conflict, "not now");
      return {};
    });
    ASSERT_TRUE(history.open({}));
    EXPECT_THAT(revoked, ElementsAre("gate"));
    EXPECT_EQ(history.past()->cameras.contains("gate"), !works);
  }
}

}  // namespace
}  // namespace watchword::camera
