#include "speech/engines/whisper/cores.hpp"

#include <gmock/gmock.h>

#include <thread>

namespace watchword::whisper {
namespace {

TEST(Cores, EachPartRunsOnceAndAFailureIsTold) {
  Cores cores(3);
  const Cores::Claim claim(cores);
  std::vector<int> runs(50);
  EXPECT_TRUE(cores.share(50, [&](int part) -> Result<> {
    ++runs[part];
    return {};
  }));
  EXPECT_THAT(runs, ::testing::Each(1));
  EXPECT_FALSE(cores.share(50, [](int part) { return part == 7 ? fail(Fault::internal, "no") : Result<>(); }));
}

TEST(Cores, NoHelperStartsWhileEveryCoreIsClaimed) {
  Cores cores(2);
  const Cores::Claim own(cores);
  const Cores::Claim other(cores);
  const auto caller = std::this_thread::get_id();
  EXPECT_TRUE(cores.share(9, [&](int /*part*/) {
    return std::this_thread::get_id() == caller ? Result<>() : fail(Fault::internal, "a helper ran");
  }));
}

}  // namespace
}  // namespace watchword::whisper
