#include "cluster/faults.hpp"

#include <gmock/gmock.h>

namespace watchword::cluster {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;

std::vector<std::string> summarise(const Problems& problems) {
  std::vector<std::string> lines;
  for (const Problem& problem : problems) lines.push_back(problem.kind + " " + problem.camera + problem.subject);
  return lines;
}

Node node_named(const std::string& name, NodeState state = NodeState::up, const std::string& declared = "same") {
  return {.id = name, .state = state, .report = {.name = name, .declared = declared}};
}

TEST(Faults, NameEachNodeThatIsGoneOrDiffers) {
  const Roster roster{.nodes = {node_named("a"), node_named("b", NodeState::draining), node_named("c", NodeState::down),
                                node_named("d", NodeState::stopped), node_named("e", NodeState::up, "other")}};
  EXPECT_THAT(summarise(Faults().find(roster, "a", {})),
              ElementsAre("node.down c", "node.stopped d", "node.file_differs e"));
}

TEST(Faults, IncludeWhatOtherRunningNodesReport) {
  Report report{.name = "b", .declared = "same"};
  report.problems = {{"webhook.failing", "", "phone", "It fails.", "Mend it.", Problem::Severity::warning}};
  Roster roster{.nodes = {node_named("a"), {.id = "b", .report = Report::parse(report.text(), "b")}}};
  EXPECT_THAT(Faults().find(roster, "a", {}),
              ElementsAre(Problem{"webhook.failing", "", "b/phone", "On node \"b\": It fails.", "Mend it.",
                                  Problem::Severity::warning}));
  EXPECT_THAT(Faults().find(roster, "b", {}), IsEmpty());
  roster.nodes[1].state = NodeState::down;
  EXPECT_THAT(summarise(Faults().find(roster, "a", {})), ElementsAre("node.down b"));
}

TEST(Faults, ACameraHasAMomentToFindItsNode) {
  Faults faults;
  Roster roster{.nodes = {node_named("a")}};
  EXPECT_THAT(faults.find(roster, "a", {"gate"}), IsEmpty());
  roster.taken += Faults::time_to_place;
  EXPECT_THAT(summarise(faults.find(roster, "a", {"gate", "yard"})), ElementsAre("camera.no_node gate"));
  roster.leases["gate"] = {"gate", 1, "a"};
  EXPECT_THAT(faults.find(roster, "a", {"gate"}), IsEmpty());
}

}  // namespace
}  // namespace watchword::cluster
