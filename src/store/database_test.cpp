#include "store/database.hpp"

#include <SQLiteCpp/Database.h>
#include <SQLiteCpp/Statement.h>
#include <gmock/gmock.h>

#include <fstream>
#include <nlohmann/json.hpp>
#include <random>

#include "base/testing.hpp"
#include "store/event_table.hpp"

namespace watchword::store {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;

class Store : public ::testing::Test {
 protected:
  std::filesystem::path folder() const { return temporary_.path() / "my data?#門"; }
  std::filesystem::path file() const { return folder() / "watchword.db"; }

  std::unique_ptr<Database> open() const {
    auto database = Database::open(folder());
    if (!database) throw std::runtime_error(database.error().message);
    return std::move(*database);
  }

  SQLite::Database connect() const {
    std::filesystem::create_directories(folder());
    return {file().string(), SQLite::OPEN_READWRITE | SQLite::OPEN_CREATE};
  }

  std::string bytes() const {
    std::ifstream stream(file(), std::ios::binary);
    return {std::istreambuf_iterator<char>(stream), {}};
  }

  void expect_refused_untouched(const std::string& cause) const {
    const std::string before = bytes();
    const auto opened = Database::open(folder());
    ASSERT_FALSE(opened);
    EXPECT_THAT(opened.error().message, HasSubstr(cause));
    EXPECT_FALSE(Database::check(folder()));
    EXPECT_TRUE(bytes() == before);
  }

  static UtcTime at(int milliseconds) { return UtcTime(std::chrono::milliseconds(milliseconds)); }

  static std::vector<std::int64_t> ids_of_all_pages(const Database& database, EventQuery query) {
    std::vector<std::int64_t> ids;
    do {
      const EventPage page = database.find_events(query).value();
      EXPECT_TRUE(query.cursor.empty() || !page.events.empty());
      for (const Event& event : page.events) ids.push_back(event.id);
      query.cursor = page.next;
    } while (!query.cursor.empty());
    return ids;
  }

 private:
  testing::TemporaryFolder temporary_;
};

TEST_F(Store, AnEventComesBackWholeAfterARestart) {
  const std::string jpeg("\xFF\xD8\0\x01", 4);
  std::vector<Event> events{{.camera = "門'; --",
                             .type = "line.cross",
                             .time = at(5678),
                             .media_time = 12.3456789,
                             .track = EventTrack{4, "person", 0.87F, {0.48F, 0.3F, 0.05F, 0.14F}},
                             .line = "door",
                             .direction = "left_to_right",
                             .thumbnail = jpeg},
                            {.camera = "gate", .type = "motion.start", .time = at(0)}};
  ASSERT_TRUE(open()->add_events(events));
  EXPECT_EQ(to_json(events[0])["media_time"].dump(), "12.3457");

  const auto database = open();
  const auto found = database->find_events({}).value().events;
  ASSERT_EQ(found.size(), 2);
  EXPECT_EQ(to_json(found[0]).dump(),
            R"({"box":[0.48,0.3,0.05,0.14],"camera":"門'; --","direction":"left_to_right","id":1,"label":"person",)"
            R"("line":"door","score":0.87,"thumbnail":"/api/v1/events/1/thumbnail.jpg",)"
            R"("time":"1970-01-01T00:00:05.678Z","track":4,"type":"line.cross"})");
  EXPECT_EQ(to_json(found[1]).dump(),
            R"({"camera":"gate","id":2,"time":"1970-01-01T00:00:00.000Z","type":"motion.start"})");
  EXPECT_EQ(database->thumbnail(1).value(), jpeg);
  EXPECT_EQ(database->thumbnail(2).error().fault, Fault::not_found);
}

TEST(EventJson, NoFractionIsPrintedWithNoise) {
  for (int count = 0; count <= 10'000; ++count) {
    const Event event{.track = EventTrack{.score = static_cast<float>(count) / 1e4F}};
    const std::string printed = to_json(event)["score"].dump();
    ASSERT_LE(printed.size(), 6) << printed;
  }
}

TEST_F(Store, PagesGiveEveryMatchOnceNewestFirst) {
  std::mt19937 random(1);
  const auto pick = [&](const char* one, const char* other) { return random() % 2 == 0 ? one : other; };
  std::vector<Event> events(120);
  for (Event& event : events) {
    event = {.camera = pick("a", "b"), .type = pick("a", "b"), .time = at(static_cast<int>(random() % 20) - 5)};
    event.zone = pick("a", "");
    if (random() % 3 != 0) event.track = EventTrack{.label = pick("a", "b")};
  }
  const auto database = open();
  ASSERT_TRUE(database->add_events(events));
  std::ranges::sort(events, std::greater(), [](const Event& event) { return std::pair(event.time, event.id); });

  for (int round = 0; round < 40; ++round) {
    EventQuery query{pick("a", ""), pick("b", ""), pick("a", ""), pick("a", "")};
    query.limit = 1 + static_cast<int>(random() % 9);
    if (random() % 2 == 0) query.from = at(0);
    if (random() % 2 == 0) query.to = at(10);
    const auto fits = [](const std::string& wanted, const std::string& value) {
      return wanted.empty() || wanted == value;
    };
    std::vector<std::int64_t> expected;
    for (const Event& event : events) {
      if (fits(query.camera, event.camera) && fits(query.type, event.type) && fits(query.zone, event.zone) &&
          fits(query.label, event.track ? event.track->label : "") && event.time >= query.from.value_or(at(-9)) &&
          event.time < query.to.value_or(at(99))) {
        expected.push_back(event.id);
      }
    }
    EXPECT_EQ(ids_of_all_pages(*database, query), expected);
  }
}

TEST_F(Store, EachFilterSeeksInAnIndexAndNeedsNoSort) {
  open();
  const std::vector<std::pair<EventQuery, std::string>> cases{{{}, "events_by_time ("},
                                                              {{.camera = "a"}, "events_by_camera (camera=?"},
                                                              {{.type = "a"}, "events_by_type (type=?"},
                                                              {{.label = "a"}, "events_by_label (label=?"},
                                                              {{.zone = "a"}, "events_by_zone (zone=?"},
                                                              {{.text = "a"}, "events_with_text ("}};
  const SQLite::Database connection = connect();
  for (const auto& [query, index] : cases) {
    std::string plan;
    for (SQLite::Statement rows(connection, "EXPLAIN QUERY PLAN " + selection_sql(query)); rows.executeStep();) {
      plan += rows.getColumn("detail").getString();
    }
    EXPECT_THAT(plan, ::testing::AllOf(HasSubstr(index), HasSubstr("time_ms<?"), Not(HasSubstr("TEMP B-TREE"))));
  }
}

TEST_F(Store, SearchTextIsNotAPattern) {
  std::vector<Event> events{{.text = "Open the gate"}, {.text = "100% sure"}, {}};
  const auto database = open();
  ASSERT_TRUE(database->add_events(events));
  EXPECT_THAT(ids_of_all_pages(*database, {.text = "open THE"}), ElementsAre(1));
  EXPECT_THAT(ids_of_all_pages(*database, {.text = "%"}), ElementsAre(2));
  EXPECT_THAT(ids_of_all_pages(*database, {.text = "' OR 1 --"}), ElementsAre());
}

TEST_F(Store, ABadCursorOrLimitIsInvalid) {
  const auto database = open();
  for (const std::string& cursor :
       {std::string("17"), std::string(32, 'z'), std::string(32, 'f'), std::string(33, '1')}) {
    const auto page = database->find_events({.cursor = cursor});
    ASSERT_FALSE(page);
    EXPECT_EQ(page.error().fault, Fault::invalid);
  }
  EXPECT_EQ(database->find_events({.limit = 0}).error().param, "limit");
  EXPECT_TRUE(database->find_events({.limit = std::numeric_limits<int>::max()}));
}

TEST_F(Store, IdsAreNeverUsedAgain) {
  std::vector<Event> events(1);
  ASSERT_TRUE(open()->add_events(events));
  connect().exec("DELETE FROM events");
  ASSERT_TRUE(open()->add_events(events));
  EXPECT_EQ(events[0].id, 2);
}

TEST_F(Store, AFailedBatchLeavesNothing) {
  const auto database = open();
  connect().exec("CREATE TRIGGER no BEFORE INSERT ON thumbnails BEGIN SELECT raise(ABORT, 'no'); END");
  std::vector<Event> events{{}, {.thumbnail = "jpeg"}};
  EXPECT_FALSE(database->add_events(events));
  EXPECT_EQ(events[0].id, 0);
  EXPECT_THAT(ids_of_all_pages(*database, {}), ElementsAre());
}

TEST_F(Store, ReadsGoOnWhileAWriteIsUnderWay) {
  const auto database = open();
  EXPECT_EQ(database->setting("key").value(), "");
  ASSERT_TRUE(database->set_setting("key", "first"));
  ASSERT_TRUE(database->set_setting("key", "second"));
  SQLite::Database other = connect();
  other.exec("BEGIN EXCLUSIVE; DELETE FROM settings");
  EXPECT_EQ(database->setting("key").value(), "second");
  EXPECT_THAT(Database::check(folder()).value(), HasSubstr("0 events"));
  EXPECT_EQ(database->set_setting("key", "third").error().fault, Fault::unavailable);
}

TEST_F(Store, TheFolderAndItsFilesArePrivate) {
  using std::filesystem::perms;
  const auto database = open();
  ASSERT_TRUE(database->set_setting("key", "password"));
  EXPECT_EQ(std::filesystem::status(folder()).permissions(), perms::owner_all);
  for (const auto& entry : std::filesystem::directory_iterator(folder())) {
    EXPECT_EQ(entry.status().permissions(), perms::owner_read | perms::owner_write) << entry.path();
  }
}

TEST_F(Store, OneServerHoldsAFolderAtATime) {
  auto first = open();
  EXPECT_THAT(Database::open(folder()).error().message, HasSubstr("another Watchword server"));
  first.reset();
  EXPECT_TRUE(Database::open(folder()));
}

TEST_F(Store, CheckCreatesNothing) {
  EXPECT_THAT(Database::check(folder()).value(), HasSubstr("not created yet"));
  EXPECT_FALSE(std::filesystem::exists(folder()));
}

TEST_F(Store, ANewerDatabaseIsLeftAlone) {
  open();
  connect().exec("PRAGMA user_version = 1000");
  expect_refused_untouched("newer Watchword");
}

TEST_F(Store, AnotherProgramsDatabaseIsLeftAlone) {
  connect().exec("CREATE TABLE recipes (name)");
  expect_refused_untouched("another program");
}

TEST_F(Store, ADamagedDatabaseIsLeftAlone) {
  open();
  std::filesystem::resize_file(file(), std::filesystem::file_size(file()) / 2);
  expect_refused_untouched("damaged");
  std::ofstream(file()) << std::string(5000, 'x');
  expect_refused_untouched("damaged");
}

// Never edit this schema or these rows: they are what the first release left on users' disks.
TEST_F(Store, AVersionOneDatabaseKeepsItsData) {
  connect().exec(R"(
      PRAGMA journal_mode = WAL;
      PRAGMA application_id = 1465336898;
      PRAGMA user_version = 1;
      CREATE TABLE events (
        id INTEGER PRIMARY KEY AUTOINCREMENT, time_ms INTEGER NOT NULL, camera TEXT NOT NULL, type TEXT NOT NULL,
        track INTEGER, label TEXT, score REAL, box_left REAL, box_top REAL, box_width REAL, box_height REAL,
        zone TEXT, line TEXT, direction TEXT, text TEXT) STRICT;
      CREATE INDEX events_by_time ON events (time_ms);
      CREATE INDEX events_by_camera ON events (camera, time_ms);
      CREATE INDEX events_by_type ON events (type, time_ms);
      CREATE INDEX events_by_label ON events (label, time_ms) WHERE label IS NOT NULL;
      CREATE INDEX events_by_zone ON events (zone, time_ms) WHERE zone IS NOT NULL;
      CREATE INDEX events_with_text ON events (time_ms) WHERE text IS NOT NULL;
      CREATE TABLE thumbnails (event INTEGER PRIMARY KEY REFERENCES events (id) ON DELETE CASCADE, jpeg BLOB NOT NULL) STRICT;
      CREATE TABLE settings (key TEXT PRIMARY KEY, value TEXT NOT NULL) STRICT;
      INSERT INTO events VALUES
        (17, 1767323045678, 'gate', 'zone.enter', 4, 'person', 0.5, 0.1, 0.2, 0.3, 0.4, 'porch', NULL, NULL, NULL);
      INSERT INTO thumbnails VALUES (17, X'FFD8');
      INSERT INTO settings VALUES ('key', 'value');)");
  const auto database = open();
  EXPECT_EQ(to_json(database->find_events({.zone = "porch"}).value().events.at(0)), R"(
      {"id": 17, "camera": "gate", "type": "zone.enter", "time": "2026-01-02T03:04:05.678Z", "track": 4,
       "label": "person", "score": 0.5, "box": [0.1, 0.2, 0.3, 0.4], "zone": "porch",
       "thumbnail": "/api/v1/events/17/thumbnail.jpg"})"_json);
  EXPECT_EQ(database->thumbnail(17).value(), "\xFF\xD8");
  EXPECT_EQ(database->setting("key").value(), "value");
  std::vector<Event> events(1);
  ASSERT_TRUE(database->add_events(events));
  EXPECT_EQ(events[0].id, 18);
}

}  // namespace
}  // namespace watchword::store
