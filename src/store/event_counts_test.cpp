// Counts, activity and spans of motion, in both databases.
#include <gmock/gmock.h>

#include <random>

#include "store/motion_spans.hpp"
#include "store/test_postgres.hpp"

namespace watchword::store {
namespace {

using namespace std::chrono_literals;
using ::testing::ElementsAre;
using ::testing::FieldsAre;
using ::testing::IsEmpty;

class Summaries : public ::testing::TestWithParam<std::string> {
 protected:
  static void TearDownTestSuite() { postgres.reset(); }

  void SetUp() override {
    if (GetParam() == "PostgreSQL" && !postgres) postgres.emplace();
    database_ = Database::open(folder_.path(), GetParam() == "PostgreSQL" ? postgres->create() : "").value();
  }

  static UtcTime at(int milliseconds) { return from_epoch_ms(milliseconds); }
  static TimeRange span(int from, int to) { return {at(from), at(to)}; }
  static events::Event seen(const char* type, int time) {
    return {.camera = "a", .type = events::parse_type(type).value(), .time = at(time)};
  }

  const Database& database() const { return *database_; }
  void add(const std::vector<events::Event>& events) {
    std::vector<Entry> entries(events.begin(), events.end());
    database_->add_events(entries).value();
  }

  std::vector<TimeRange> motion(int from, int to, int resolution = 1) const {
    return motion_spans(*database_, "a", span(from, to), UtcTime::duration(resolution), at(5000)).value();
  }

 private:
  static inline std::optional<testing::TestPostgres> postgres;
  testing::TemporaryFolder folder_;
  std::unique_ptr<Database> database_;
};

TEST_P(Summaries, ActivityAndCountsFallIntoBuckets) {
  const auto crossing = [](int time, const char* direction, const char* heading) {
    events::Event event = seen("line.cross", time);
    event.track = events::TrackView{.label = "car"};
    event.line = "door";
    event.direction = direction;
    event.heading = heading;
    return event;
  };
  add({crossing(99, "in", ""),
       crossing(100, "in", ""),
       crossing(149, "in", ""),
       crossing(150, "out", "up"),
       crossing(151, "out", "left"),
       crossing(200, "in", ""),
       seen("speech", 160),
       {.camera = "b", .type = events::Type::speech, .time = at(160)}});
  EXPECT_THAT(database().counts("", span(100, 200), 50ms).value(),
              ElementsAre(FieldsAre(at(100), "a", "line", "door", "in", "car", 2, ""),
                          FieldsAre(at(150), "a", "line", "door", "out", "car", 1, "left"),
                          FieldsAre(at(150), "a", "line", "door", "out", "car", 1, "up")));
  EXPECT_THAT(database().activity("a", span(100, 200), 50ms).value(), ElementsAre(FieldsAre(at(150), 0, 0, 1, 0)));
}

TEST_P(Summaries, MotionRunsFromItsStartToItsEndThoughEitherIsOutOfRange) {
  add({seen("motion.start", 100), seen("motion.end", 300), seen("motion.start", 400), seen("motion.end", 900)});
  EXPECT_THAT(motion(0, 1000), ElementsAre(span(100, 300), span(400, 900)));
  EXPECT_THAT(motion(200, 500), ElementsAre(span(200, 300), span(400, 500)));
  EXPECT_THAT(motion(500, 600), ElementsAre(span(500, 600)));
  EXPECT_THAT(motion(310, 390), IsEmpty());
  EXPECT_THAT(motion(0, 1000, 200), ElementsAre(span(100, 900)));
}

TEST_P(Summaries, MotionWithNoEndGoesOnOnlyWhileNothingHasInterruptedIt) {
  add({seen("motion.start", 100), seen("motion.start", 1000)});
  EXPECT_THAT(motion(0, 9000), ElementsAre(span(100, 100), span(1000, 5000)));
  add({seen("camera.online", 4000)});
  EXPECT_THAT(motion(0, 9000), ElementsAre(span(100, 100), span(1000, 1000)));
}

TEST_P(Summaries, CoarseSpansAreTheFineOnesJoined) {
  std::mt19937 random(7);
  std::vector<events::Event> events;
  for (int time = 0; time < 4000 || events.size() % 2 == 1; time += std::uniform_int_distribution(1, 60)(random))
    events.push_back(seen(events.size() % 2 == 0 ? "motion.start" : "motion.end", time));
  add(events);
  for (const int resolution : {1, 20, 45, 59}) {
    std::vector<TimeRange> joined;
    for (std::size_t index = 0; index < events.size(); index += 2) {
      if (joined.empty() || (events[index].time - joined.back().to).count() >= resolution)
        joined.push_back({.from = events[index].time});
      joined.back().to = events[index + 1].time;
    }
    EXPECT_EQ(motion(0, 4900, resolution), joined) << resolution;
  }
}

INSTANTIATE_TEST_SUITE_P(, Summaries, ::testing::Values("SQLite", "PostgreSQL"),
                         [](const auto& each) { return each.param; });

}  // namespace
}  // namespace watchword::store
