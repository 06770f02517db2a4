#include "cluster/placement.hpp"

#include <gmock/gmock.h>

#include <random>

#include "cluster/claims.hpp"
#include "cluster/signature.hpp"

namespace watchword::cluster {
namespace {

using namespace std::chrono_literals;

std::map<std::string, std::string> hosts_by_camera(const std::vector<CameraLoad>& camera_loads) {
  std::map<std::string, std::string> hosts;
  for (const CameraLoad& camera_load : camera_loads) hosts[camera_load.camera] = camera_load.host;
  return hosts;
}

TEST(Placement, GoesByCostAndCoresAndNotByCount) {
  const auto placed = hosts_by_camera(place({{"a", 1}, {"b", 1}}, {{"busy", 0.3}, {"x", 0.1}, {"y", 0.1}, {"z", 0.1}}));
  EXPECT_THAT((std::array{placed.at("x"), placed.at("y"), placed.at("z")}),
              testing::Each(testing::Ne(placed.at("busy"))));
  EXPECT_EQ(place({{"small", 2}, {"large", 16}}, {{"x", 1}}).at(0).host, "large");
}

TEST(Placement, SettlesNearEvenFromAnyStartAndThenMovesNothing) {
  std::mt19937 random(7);  // NOLINT(bugprone-random-generator-seed): repeatable.
  for (int round = 0; round < 100; ++round) {
    std::vector<Host> hosts(2 + random() % 4);
    for (std::size_t index = 0; index < hosts.size(); ++index) hosts[index].id = std::to_string(index);
    std::vector<CameraLoad> camera_loads(random() % 40);
    for (std::size_t index = 0; index < camera_loads.size(); ++index) {
      camera_loads[index] = {std::to_string(index), 0.01 * static_cast<double>(1 + random() % 30),
                             random() % 2 == 0 ? "0" : ""};
    }
    for (int turn = 0; turn < 20; ++turn) {
      for (CameraLoad& camera_load : camera_loads) camera_load.tenure = Tenure::long_standing;
      const auto before = hosts_by_camera(camera_loads);
      std::ranges::shuffle(camera_loads, random);
      camera_loads = place(hosts, camera_loads);
      if (turn == 19) ASSERT_EQ(hosts_by_camera(camera_loads), before) << round;
    }
    std::vector<double> loads(hosts.size());
    for (const CameraLoad& camera_load : camera_loads) loads.at(std::stoi(camera_load.host)) += camera_load.cost;
    const auto [least, most] = std::ranges::minmax(loads);
    EXPECT_TRUE(least >= 0.8 * most - 1e-9 || most - least <= 1.5 * 0.3 + 1e-9) << round;
  }
}

TEST(Placement, MovesARecentCameraOnlyToANewHost) {
  const std::vector<CameraLoad> crowded{{"x", 0.1, "a", Tenure::recent}, {"y", 0.1, "a", Tenure::recent}};
  EXPECT_EQ(hosts_by_camera(place({{"a"}, {"b"}}, crowded)), hosts_by_camera(crowded));
  EXPECT_NE(hosts_by_camera(place({{"a"}, {"b", 1, true}}, crowded)), hosts_by_camera(crowded));
}

TEST(Claims, WaitAfterAnOutageUntilTheHolderHasHadAWholeLease) {
  const UtcTime now = from_epoch_ms(1'000'000'000);
  const auto claims_when_steady_for = [&](UtcTime::duration steady) {
    const std::string report = Report().text();
    const store::Census census{now,
                               {{"a", "1", "up", report, now - 1h, now - steady, now},
                                {"b", "1", "up", report, now - 1h, now - 1h, now - 1min}},
                               {{"gate", {"gate", 3, "b", now - 1h}}}};
    return leases_to_claim(Roster::from(census), "a", {{.id = "gate"}}).size();
  };
  EXPECT_EQ(claims_when_steady_for(lease_time - 1s), 0);
  EXPECT_EQ(claims_when_steady_for(lease_time), 1);
}

TEST(Signature, HoldsForOneErrandAndAMinute) {
  const UtcTime now = from_epoch_ms(1'000'000'000);
  const NodeRequest node_request{"a", "GET", "/x"};
  const access::Rights rights{access::Role::viewer, access::CameraSet{"門 \"1\""}};
  const std::string signature = sign("key", node_request, rights, now);
  EXPECT_EQ(check_signature("key", node_request, signature, now + 59s), rights);
  EXPECT_FALSE(check_signature("key", node_request, signature, now + 61s));
  EXPECT_FALSE(check_signature("other", node_request, signature, now));
  EXPECT_FALSE(check_signature("", node_request, sign("", node_request, rights, now), now));
  for (const NodeRequest& other : {NodeRequest{"b", "GET", "/x"}, {"a", "POST", "/x"}, {"a", "GET", "/y"}}) {
    EXPECT_FALSE(check_signature("key", other, signature, now));
  }
  std::string raised = signature;
  EXPECT_FALSE(check_signature("key", node_request, raised.replace(raised.find("false"), 5, "true"), now));
}

}  // namespace
}  // namespace watchword::cluster
