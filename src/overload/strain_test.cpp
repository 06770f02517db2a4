#include "overload/strain.hpp"

#include <gtest/gtest.h>

namespace watchword::overload {
namespace {

using enum sched::Ladder::Pressure;

TEST(Strain, FullCoresAloneAreNoPressureAndNorIsALossAlone) {
  EXPECT_EQ(assess({.cpu = 1}).pressure, calm);
  EXPECT_EQ(assess({.cpu = 0.4, .frames_lost = 0.5, .searches_lost = 0.9}).pressure, calm);
  EXPECT_EQ(assess({.cpu = 1, .frames_lost = 0.03}).pressure, middling);
}

TEST(Strain, HighPressureHasAReason) {
  EXPECT_EQ(assess({.cpu = 1, .frames_lost = 0.2}).reason, "the cores were full, and 20% of frames were skipped");
  EXPECT_EQ(assess({.held = 0.5}).pressure, high);
}

}  // namespace
}  // namespace watchword::overload
