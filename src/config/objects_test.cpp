#include <nlohmann/json.hpp>

#include "config/testing.hpp"

namespace watchword::config {
namespace {

class ObjectKeys : public ConfigFile {};

TEST_F(ObjectKeys, LabelsAreRespeltSoThatAPatchFindsThem) {
  const Configuration written = good(read(gate_with("objects: {Traffic_Light: {min_area: 0.01}}")));
  const Camera camera = gate(written.patch_camera("gate", R"({"objects": {"traffic light": {"min_score": 0.5}},
      "lines": {"door": {"from": [0, 0], "to": [1, 1], "labels": "Person, CAR"}},
      "dismissed": [{"label": "Person", "box": [0, 0.5, 0.25, 0.5]}]})"_json));
  const Vision& vision = camera.analysis.vision;
  EXPECT_THAT(vision.objects, ::testing::ElementsAre(ObjectFilter{"traffic light", 0.01F, 1, 0.5F, 1}));
  EXPECT_THAT(vision.lines.at(0).labels, ::testing::ElementsAre("person", "car"));
  EXPECT_THAT(vision.dismissed, ::testing::ElementsAre(Dismissal{"person", {0, 0.5F, 0.25F, 0.5F}}));
}

TEST_F(ObjectKeys, WhatCouldNeverWorkIsRefused) {
  for (const auto& [setting, cause] : std::map<std::string, std::string>{
           {"objects: {person: {min_area: 0.5, max_area: 0.1}}", "objects.person: min_area must be below max_area"},
           {"objects: {person: {max_score: 0}}", "min_score must be below max_score"},
           {"objects: {person: {min_area: 5000}}", "must be from 0 to 1"},
           {"objects: {person: {min_area: 0.1}, Person: {max_area: 0.5}}", "two entries"},
           {"dismissed: [{label: person, box: [0.1, 0.1, 0.2]}]", "four numbers"},
           {"dismissed: [{label: person, box: [0.1, 0.1, 0, 0.2]}]", "no area"}}) {
    EXPECT_THAT(bad(read(gate_with(setting))).message, ::testing::HasSubstr(cause));
  }
}

}  // namespace
}  // namespace watchword::config
