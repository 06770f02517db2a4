#include "infer/prepared_weights.hpp"

#include <gmock/gmock.h>

#include "base/testing.hpp"
#include "infer/testing.hpp"

namespace watchword::infer {
namespace {

struct PreparedWeightsTest : ::testing::Test {
  testing::TemporaryFolder folder;
  const PreparedWeights prepared{folder.path(), 7, 0};
  const std::vector<Tensor> tensors{{{3}, std::vector<std::int8_t>{1, -2, 3}}, {{1, 2}, std::vector{0.5F, 4.0F}}};
  const std::vector<PreparedWeights::Part> parts{{ElementType::int8, {3}}, {ElementType::float32, {1, 2}}};
};

TEST_F(PreparedWeightsTest, WhatIsKeptIsFoundUntilTheModelChanges) {
  EXPECT_FALSE(prepared.find("fc", parts));
  prepared.keep("fc", tensors);
  const auto found = prepared.find("fc", parts).value();
  EXPECT_THAT(found[0].values<std::int8_t>(), ::testing::ElementsAre(1, -2, 3));
  EXPECT_THAT(found[1].values(), ::testing::ElementsAre(0.5F, 4.0F));
  EXPECT_FALSE(PreparedWeights(folder.path(), 8).find("fc", parts));
}

TEST_F(PreparedWeightsTest, ADamagedOrShortFileIsNotUsed) {
  prepared.keep("fc", tensors);
  const std::string whole = testing::read_bytes(folder.path() / "fc");
  for (const std::string& bytes : {std::string(), whole.substr(0, 100), std::string(whole).replace(65, 1, "x")}) {
    testing::write_bytes(folder.path() / "fc", bytes);
    EXPECT_FALSE(prepared.find("fc", parts));
  }
}

TEST_F(PreparedWeightsTest, NothingIsWrittenToADiskThatIsNearlyFull) {
  PreparedWeights(folder.path(), 7, UINTMAX_MAX).keep("fc", tensors);
  EXPECT_TRUE(std::filesystem::is_empty(folder.path()));
}

}  // namespace
}  // namespace watchword::infer
