#include "infer/registry.hpp"

#include <gmock/gmock.h>

namespace watchword::infer {
namespace {

TEST(Registry, EveryModelHasItsOwnNameALicenceOneSourceAndPinnedFiles) {
  for (const Model& model : registry()) {
    SCOPED_TRACE(model.name);
    EXPECT_EQ(find_model(model.name), &model);
    EXPECT_NE(model.licence, "");
    EXPECT_NE(model.address.empty(), model.repository.empty());
    EXPECT_TRUE(model.repository.empty() ? model.files.size() == 1 : !model.files.empty());
    for (const ModelFile& file : model.files) {
      EXPECT_THAT(file.sha256, ::testing::MatchesRegex("[0-9a-f]{64}"));
      EXPECT_GT(file.max_bytes, 0);
    }
  }
}

TEST(Registry, AutoHasOneFirstChoiceAndOneSecond) {
  EXPECT_EQ(std::ranges::count(registry(), Automatic::first_choice, &Model::automatic), 1);
  EXPECT_EQ(std::ranges::count(registry(), Automatic::second_choice, &Model::automatic), 1);
}

}  // namespace
}  // namespace watchword::infer
