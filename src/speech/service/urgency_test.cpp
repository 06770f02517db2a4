#include "speech/service/urgency.hpp"

#include <gmock/gmock.h>

namespace watchword::speech {
namespace {

TEST(Urgency, IsLoweredToTheCallersCeilingAndNeverRaised) {
  using enum sched::Priority;
  EXPECT_EQ(read_urgency("critical", "", high).value().priority, high);
  EXPECT_EQ(read_urgency("", "", low).value().priority, low);
  EXPECT_EQ(read_urgency("low", "", critical).value().priority, low);
}

}  // namespace
}  // namespace watchword::speech
