#include "store/database.hpp"

#include <SQLiteCpp/Database.h>
#include <gmock/gmock.h>

#include <fstream>
#include <nlohmann/json.hpp>

#include "base/testing.hpp"
#include "events/describe.hpp"
#include "store/track_numbers.hpp"

namespace watchword::store {
namespace {

using ::testing::HasSubstr;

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

 private:
  testing::TemporaryFolder temporary_;
};

TEST(EventJson, NoFractionIsPrintedWithNoise) {
  for (int count = 0; count <= 10'000; ++count) {
    const events::Event event{.track = events::TrackView{.score = static_cast<float>(count) / 1e4F}};
    const std::string printed = to_json(event, events::describe_event)["score"].dump();
    ASSERT_LE(printed.size(), 6) << printed;
  }
}

TEST_F(Store, IdsAreNeverUsedAgain) {
  std::vector<Entry> events(1);
  ASSERT_TRUE(open()->add_events(events));
  connect().exec("DELETE FROM events");
  ASSERT_TRUE(open()->add_events(events));
  EXPECT_EQ(events[0].id, 2);
}

TEST_F(Store, AFailedBatchLeavesNothing) {
  const auto database = open();
  connect().exec("CREATE TRIGGER no BEFORE INSERT ON thumbnails BEGIN SELECT raise(ABORT, 'no'); END");
  std::vector<Entry> events{{}, events::Event{.thumbnail = "jpeg"}};
  EXPECT_FALSE(database->add_events(events));
  EXPECT_EQ(events[0].id, 0);
  EXPECT_TRUE(database->find_events({}).value().events.empty());
}

TEST_F(Store, ReadsGoOnWhileAWriteIsUnderWay) {
  const auto database = open();
  EXPECT_EQ(database->setting("key").value(), "");
  ASSERT_TRUE(database->update_setting("key", [&](auto&&) { return std::string("first"); }));
  ASSERT_TRUE(database->update_setting("key", [&](auto&&) { return std::string("second"); }));
  SQLite::Database other = connect();
  other.exec("BEGIN EXCLUSIVE; DELETE FROM settings");
  EXPECT_EQ(database->setting("key").value(), "second");
  EXPECT_THAT(Database::check(folder()).value(), HasSubstr("0 events"));
  EXPECT_EQ(database->update_setting("key", [&](auto&&) { return std::string("third"); }).error().fault,
            Fault::unavailable);
}

TEST_F(Store, TheFolderAndItsFilesArePrivate) {
  using std::filesystem::perms;
  const auto database = open();
  ASSERT_TRUE(database->update_setting("key", [&](auto&&) { return std::string("password"); }));
  EXPECT_EQ(std::filesystem::status(folder()).permissions(), perms::owner_all);
  for (const auto& entry : std::filesystem::directory_iterator(folder())) {
    EXPECT_EQ(entry.status().permissions(), perms::owner_read | perms::owner_write) << entry.path();
  }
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
  EXPECT_EQ(to_json(database->find_events({.zone = "porch"}).value().events.at(0), events::describe_event), R"(
      {"id": 17, "camera": "gate", "type": "zone.enter", "time": "2026-01-02T03:04:05.678Z", "track": 4,
       "label": "person", "score": 0.5, "box": [0.1, 0.2, 0.3, 0.4], "zone": "porch", "clip": "/api/v1/events/17/clip.mp4",
       "thumbnail": "/api/v1/events/17/thumbnail.jpg"})"_json);
  EXPECT_EQ(database->thumbnail(17).value(), "\xFF\xD8");
  EXPECT_EQ(database->setting("key").value(), "value");
  std::vector<Entry> events(1);
  ASSERT_TRUE(database->add_events(events));
  EXPECT_EQ(events[0].id, 18);
  EXPECT_EQ(TrackNumbers(*database).next(), 5);
}

}  // namespace
}  // namespace watchword::store
