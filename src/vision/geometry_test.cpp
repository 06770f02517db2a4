#include "base/geometry.hpp"

#include <gmock/gmock.h>

#include <numbers>
#include <random>

#include "vision/rules/boundaries.hpp"

namespace watchword::vision {
namespace {

/// Seeded, so a failure names the round that shows it.
struct RandomShapes : ::testing::Test {
  static constexpr int rounds = 300;
  std::mt19937 random{1};

  float between(float least, float most) { return std::uniform_real_distribution(least, most)(random); }
  Point any_point() { return {between(0.05F, 0.95F), between(0.05F, 0.95F)}; }
  Box any_box() { return {between(0, 0.5F), between(0, 0.5F), between(0.01F, 0.5F), between(0.01F, 0.5F)}; }

  /// Points share their rows and columns with corners, as those of a drawn zone do.
  Point grid_point() {
    return {static_cast<float>(1 + random() % 15) / 16, static_cast<float>(1 + random() % 15) / 16};
  }

  /// It may be concave, cross itself, or repeat a corner.
  Polygon any_polygon() {
    Polygon polygon(3 + random() % 8);
    std::ranges::generate(polygon, [&] { return grid_point(); });
    return polygon;
  }

  std::vector<Point> any_walk() {
    std::vector<Point> walk(40);
    std::ranges::generate(walk, [&] { return any_point(); });
    return walk;
  }
};

/// Positive if `point` is on one side of the way from `a` to `b`, and negative on the other.
double turn_to(Point a, Point b, Point point) {
  return (double{a.x} - point.x) * (double{b.y} - point.y) - (double{a.y} - point.y) * (double{b.x} - point.x);
}

/// Adds up the angles under which the edges are seen. Empty for a point on an edge.
std::optional<bool> is_wound_round(const Polygon& polygon, Point point) {
  double angle = 0;
  for (std::size_t index = 0; index < polygon.size(); ++index) {
    const Point a = polygon[index];
    const Point b = polygon[(index + 1) % polygon.size()];
    const double along = (a.x - point.x) * (b.x - point.x) + (a.y - point.y) * (b.y - point.y);
    if (std::abs(turn_to(a, b, point)) < 1e-6 && along <= 0) return std::nullopt;
    angle += std::atan2(turn_to(a, b, point), along);
  }
  return std::lround(angle / (2 * std::numbers::pi)) % 2 != 0;
}

/// For each point: 1 from left to right, -1 the other way, and otherwise 0.
std::vector<int> crossings_on(const std::vector<Point>& walk, const config::Line& line, float margin) {
  LineWatch watch;
  std::vector<int> crossings;
  for (const Point point : walk) {
    const auto crossing = watch.update(line, {point, margin});
    crossings.push_back((crossing ? 1 : 0) * (crossing == LineWatch::Crossing::left_to_right ? 1 : -1));
  }
  return crossings;
}

std::vector<int> turned_round(std::vector<int> crossings) {
  for (int& each : crossings) each = -each;
  return crossings;
}

TEST_F(RandomShapes, ContainmentAgreesWithWindingWhereverTheCornersStartAndWhicheverWayTheyGo) {
  int inside = 0;
  for (int round = 0; round < rounds; ++round) {
    const Polygon polygon = any_polygon();
    Polygon redrawn(polygon.rbegin(), polygon.rend());
    std::ranges::rotate(redrawn, redrawn.begin() + round % std::ssize(redrawn));
    for (int trial = 0; trial < 40; ++trial) {
      const Point point = trial % 2 == 0 ? grid_point() : any_point();
      const auto expected = is_wound_round(polygon, point);
      if (!expected) continue;
      ASSERT_EQ(contains(polygon, point), *expected) << round;
      ASSERT_EQ(contains(redrawn, point), *expected) << round;
      inside += *expected ? 1 : 0;
    }
  }
  EXPECT_GT(inside, rounds);
}

TEST_F(RandomShapes, BoxesOverlapWhereBothHoldAPoint) {
  for (int round = 0; round < rounds; ++round) {
    const Box a = any_box();
    const Box b = any_box();
    for (const Point point : any_walk()) {
      ASSERT_EQ(intersection(a, b).contains(point), a.contains(point) && b.contains(point)) << round;
    }
    ASSERT_NEAR(share_inside(a, hull(a, b)), 1, 1e-4) << round;
    ASSERT_NEAR(share_inside(b, hull(a, b)), 1, 1e-4) << round;
    ASSERT_NEAR(iou(a, a), 1, 1e-4) << round;
    ASSERT_FLOAT_EQ(iou(a, b), iou(b, a)) << round;
    ASSERT_TRUE(0 <= iou(a, b) && iou(a, b) <= share_inside(a, b) + 1e-4) << round;
  }
}

TEST_F(RandomShapes, AStepCrossesALineIfTheyMeetAndReversingEitherTurnsItRound) {
  for (int round = 0; round < rounds; ++round) {
    const config::Line line{"door", any_point(), any_point()};
    const auto walk = any_walk();
    const auto crossings = crossings_on(walk, line, 0);
    for (std::size_t step = 1; step < walk.size(); ++step) {
      const Point from = walk[step - 1];
      const Point to = walk[step];
      const bool meet = turn_to(line.from, line.to, from) * turn_to(line.from, line.to, to) < 0 &&
                        turn_to(from, to, line.from) * turn_to(from, to, line.to) < 0;
      ASSERT_EQ(crossings[step] != 0, meet) << round;
      ASSERT_EQ(crossings_on({to, from}, line, 0).back(), -crossings[step]) << round;
    }
    const float margin = between(0, 0.1F);
    ASSERT_EQ(crossings_on(walk, {"door", line.to, line.from}, margin), turned_round(crossings_on(walk, line, margin)))
        << round;
  }
}

TEST_F(RandomShapes, CrossingsOfALineWithNoWayRoundAlternate) {
  for (int round = 0; round < rounds; ++round) {
    const config::Line line{"door", {between(0.3F, 0.7F), 0}, {between(0.3F, 0.7F), 1}};
    auto walk = any_walk();
    walk.front().x = 0;
    walk.back().x = 1;
    int sum = 0;
    for (const int crossing : crossings_on(walk, line, between(0, 0.2F))) {
      sum += crossing;
      ASSERT_TRUE(sum == 0 || sum == 1) << round;
    }
    ASSERT_EQ(sum, 1) << round;
  }
}

TEST_F(RandomShapes, AZoneIsEnteredFromInsideAndLeftFromOutsideInTurnWithOneDwellAtMost) {
  using Change = ZoneWatch::Change;
  std::map<Change, int> counts;
  for (int round = 0; round < rounds; ++round) {
    const config::Zone zone{"porch", any_polygon(), std::chrono::milliseconds(300)};
    const float margin = round % 2 == 0 ? 0 : between(0, 0.05F);
    ZoneWatch watch;
    Change last = Change::exit;
    MediaTime now;
    for (const Point point : any_walk()) {
      now += std::chrono::milliseconds(300);
      const bool inside = contains(zone.polygon, point);
      if (const auto change = watch.update(zone, {point, margin, now})) {
        ASSERT_NE(*change, last) << round;
        ASSERT_EQ(*change == Change::enter, last == Change::exit) << round;
        ASSERT_TRUE(*change == Change::dwell || inside == (*change == Change::enter)) << round;
        ++counts[last = *change];
      }
      ASSERT_EQ(watch.inside(), margin == 0 ? inside : last != Change::exit) << round;
    }
  }
  EXPECT_EQ(counts.size(), 3);
}

}  // namespace
}  // namespace watchword::vision
