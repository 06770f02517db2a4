#include "camera/onvif/away_notes.hpp"

#include <gmock/gmock.h>

#include <latch>

namespace watchword::onvif {
namespace {

TEST(AwayNotes, ANoteThatCannotBeSavedIsTriedAgainUnlessANewerOneHasCome) {
  std::vector<std::pair<std::string, bool>> tries;
  std::latch saved(2);
  AwayNotes notes([&](const std::string& camera, bool away) -> Result<> {
    tries.emplace_back(camera, away);
    if (tries.size() == 1) {
      notes.note("gate", false);
      notes.note("yard", true);
    }
    if (tries.size() == 1 || tries.size() == 3) return fail(Fault::unavailable, "the database is down");
    saved.count_down();
    return {};
  });
  notes.note("gate", true);
  saved.wait();
  EXPECT_THAT(tries, ::testing::ElementsAre(std::pair("gate", true), std::pair("gate", false), std::pair("yard", true),
                                            std::pair("yard", true)));
}

}  // namespace
}  // namespace watchword::onvif
