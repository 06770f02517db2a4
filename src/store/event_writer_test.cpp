#include "store/event_writer.hpp"

#include <SQLiteCpp/Database.h>
#include <gmock/gmock.h>
#include <sys/resource.h>

#include <csignal>
#include <fstream>
#include <latch>
#include <map>

#include "base/testing.hpp"
#include "base/wait.hpp"
#include "store/spool.hpp"

namespace watchword::store {
namespace {

class Writer : public ::testing::Test {
 protected:
  Database& database() { return *database_; }
  SQLite::Database connect() const { return {(folder_.path() / "watchword.db").string(), SQLite::OPEN_READWRITE}; }
  std::int64_t rows(const std::string& table) const {
    return connect().execAndGet("SELECT count(*) FROM " + table).getInt64();
  }

  /// Waits until all is in the database or given up.
  sched::Counts drain(EventWriter& writer) {
    eventually([&] { return writer.ledger().counts.queued == 0 && database().spool()->empty(); });
    // The spool's ledger follows a moment after its file.
    eventually([&] {
      const sched::Counts spooled = writer.spool_ledger().value_or(sched::LedgerSnapshot()).counts;
      return spooled.queued + spooled.running == 0;
    });
    EXPECT_TRUE(writer.ledger().counts.balances());
    return writer.ledger().counts;
  }

  static void eventually(const std::function<bool()>& done) {
    const MonoTime deadline = mono_now() + std::chrono::minutes(2);
    while (!done()) {
      ASSERT_LT(mono_now(), deadline);
      sleep_until(mono_now() + std::chrono::milliseconds(5), {});
    }
  }

  static bool tells(const EventWriter& writer, const std::string& kind) {
    return std::ranges::contains(writer.problems(), kind, &Problem::kind);
  }

  void reopen() {
    database_.reset();
    database_ = Database::open(folder_.path()).value();
  }

  const std::filesystem::path& folder() const { return folder_.path(); }

  /// Makes the kind of a table's first page unknown, or known again.
  void flip_page_of(const std::string& table) {
    const auto offset =
        connect()
            .execAndGet("SELECT (rootpage - 1) * page_size FROM sqlite_schema, pragma_page_size WHERE name = '" +
                        table + "'")
            .getInt64();
    database_.reset();
    std::fstream file(folder() / "watchword.db", std::ios::in | std::ios::out | std::ios::binary);
    const int kind = file.seekg(offset).get();
    file.seekp(offset).put(static_cast<char>(~kind)).flush();
    file.close();
    reopen();
  }

 private:
  testing::TemporaryFolder folder_;
  std::unique_ptr<Database> database_ = Database::open(folder_.path()).value();
};

TEST_F(Writer, StoresAndAnnouncesEveryThreadsEventsInOrder) {
  std::map<std::string, std::vector<std::int64_t>> announced;
  {
    EventWriter writer(database(), [&](const events::Event& event) {
      EXPECT_EQ(database().thumbnail(event.id).value(), "jpeg");
      EXPECT_TRUE(event.has_thumbnail && event.thumbnail.empty());
      announced[event.camera].push_back(to_epoch_ms(event.time));
    });
    std::vector<std::jthread> cameras;
    for (const char* camera : {"a", "b", "c"}) {
      cameras.emplace_back([&, camera] {
        for (int index = 0; index < 100; ++index) {
          writer.submit({.camera = camera, .time = from_epoch_ms(index), .thumbnail = "jpeg"});
          EXPECT_TRUE(writer.ledger().counts.balances());
        }
      });
    }
    cameras.clear();
    EXPECT_EQ(drain(writer).completed, 300);
  }
  EXPECT_EQ(rows("events"), 300);
  ASSERT_EQ(announced.size(), 3);
  for (const auto& [camera, times] : announced) EXPECT_TRUE(times.size() == 100 && std::ranges::is_sorted(times));
}

TEST_F(Writer, KeepsMoreThanTenThousandThroughALockAndAStop) {
  constexpr int count = 12'000;
  {
    SQLite::Database other = connect();
    other.exec("BEGIN EXCLUSIVE");
    EventWriter writer(database(), {});
    writer.submit({.thumbnail = "jpeg"});
    eventually([&] { return tells(writer, "events.held_up"); });
    for (int index = 1; index < count; ++index) writer.submit({.time = from_epoch_ms(index)});
  }
  reopen();
  std::vector<UtcTime> announced;
  {
    EventWriter writer(database(), [&](const events::Event& event) { announced.push_back(event.time); });
    drain(writer);
    EXPECT_EQ(writer.spool_ledger().value().counts.completed, count);
    eventually([&] { return writer.problems().empty(); });
  }
  EXPECT_TRUE(announced.size() == count && std::ranges::is_sorted(announced));
  EXPECT_EQ(rows("events"), count);
  EXPECT_EQ(rows("thumbnails"), 1);
}

TEST_F(Writer, SpoolsBehindAWriteThatHangsAndAnnouncesEachOnce) {
  std::latch gate(1);
  std::vector<std::string> announced;
  {
    EventWriter writer(database(), [&](const events::Event& event) {
      gate.wait();
      announced.push_back(event.camera);
    });
    writer.submit({.camera = "first"});
    eventually([&] { return rows("events") == 1; });
    writer.submit({.camera = "second"});
    eventually([&] { return database().spool()->size() == 2; });
    gate.count_down();
    EXPECT_EQ(drain(writer).completed, 2);
  }
  EXPECT_THAT(announced, ::testing::ElementsAre("first", "second"));
  EXPECT_EQ(rows("events"), 2);
}

TEST_F(Writer, WaitsOutAFullDisk) {
  EventWriter writer(database(), {});
  rlimit usual{};
  getrlimit(RLIMIT_FSIZE, &usual);
  const rlimit small{4 << 20, usual.rlim_max};
  const auto handler = std::signal(SIGXFSZ, SIG_IGN);
  setrlimit(RLIMIT_FSIZE, &small);
  writer.submit({.thumbnail = std::string(5 << 20, 'x')});
  eventually([&] { return tells(writer, "events.in_memory"); });
  const auto completed = writer.ledger().counts.completed;
  setrlimit(RLIMIT_FSIZE, &usual);
  EXPECT_EQ(completed, 0);
  EXPECT_EQ(drain(writer).completed, 1);
  EXPECT_EQ(rows("thumbnails"), 1);
  std::signal(SIGXFSZ, handler);
}

TEST_F(Writer, ShedsThumbnailsBeforeEventsAndTellsOfBoth) {
  EventWriter writer(database(), {}, [](std::uint64_t bytes) { return bytes < 100; });
  for (const std::size_t bytes : {std::size_t{10}, std::size_t{100}, EventWriter::most_thumbnail_bytes + 1}) {
    writer.submit({.thumbnail = std::string(bytes, 'x')});
    drain(writer);
  }
  EXPECT_TRUE(tells(writer, "events.no_thumbnails") && !tells(writer, "events.lost"));
  writer.submit({.text = std::string(EventWriter::most_event_bytes, 'x')});

  const sched::Counts counts = drain(writer);
  EXPECT_EQ(std::tuple(counts.completed, counts.stale, counts.refused), std::tuple(3, 2, 1));
  EXPECT_EQ(rows("thumbnails"), 1);
  EXPECT_TRUE(tells(writer, "events.lost"));
}

TEST_F(Writer, KeepsWhatABrokenDatabaseRefusesUntilItIsMended) {
  connect().exec("CREATE TRIGGER no BEFORE INSERT ON events BEGIN SELECT raise(ABORT, 'no'); END");
  EventWriter writer(database(), [](const events::Event&) { throw std::runtime_error("listener"); });
  for (int count = 0; count < 3; ++count) writer.submit({});
  eventually([&] { return tells(writer, "events.held_up") && database().spool()->size() == 3; });
  connect().exec("DROP TRIGGER no");
  drain(writer);
  EXPECT_EQ(rows("events"), 3);
}

TEST_F(Writer, GivesUpOnlyTheEventThatIsAtFault) {
  connect().exec("CREATE TRIGGER no BEFORE INSERT ON thumbnails BEGIN SELECT raise(ABORT, 'no'); END");
  EventWriter writer(database(), {});
  for (const char* thumbnail : {"", "jpeg", ""}) writer.submit({.thumbnail = thumbnail});
  drain(writer);
  EXPECT_EQ(rows("events"), 2);
  eventually([&] { return tells(writer, "events.lost"); });
}

TEST_F(Writer, DamageThatSparesSomeEventsCostsNone) {
  flip_page_of("thumbnails");
  {
    Entry pictured({.thumbnail = "jpeg"});
    EXPECT_EQ(database().add_events({&pictured, 1}).error_or(Error()).fault, Fault::unavailable);
    EventWriter writer(database(), {});
    for (const char* thumbnail : {"jpeg", ""}) writer.submit({.thumbnail = thumbnail});
    eventually([&] { return tells(writer, "events.held_up") && database().spool()->size() == 2; });
  }
  flip_page_of("thumbnails");
  EventWriter writer(database(), {});
  drain(writer);
  EXPECT_EQ(std::pair(rows("events"), rows("thumbnails")), std::pair(2L, 1L));
}

TEST_F(Writer, ForgetsAFaultOfTheSpoolOnceNothingWaits) {
  const auto in_the_way = folder() / Spool::file_name;
  create_directory(in_the_way);
  SQLite::Database other = connect();
  other.exec("BEGIN EXCLUSIVE");
  EventWriter writer(database(), {});
  writer.submit({});
  eventually([&] { return tells(writer, "events.in_memory"); });
  other.exec("ROLLBACK");
  drain(writer);
  std::filesystem::remove(in_the_way);

  other.exec("BEGIN EXCLUSIVE");
  writer.submit({});
  EXPECT_FALSE(tells(writer, "events.in_memory"));
}

TEST_F(Writer, TheNextRunEndsATrackWhereItWasLastSeenEvenThroughTheSpool) {
  events::TrackView track{.id = 7, .label = "person", .confirmed = true};
  {
    SQLite::Database other = connect();
    other.exec("BEGIN EXCLUSIVE");
    EventWriter writer(database(), {});
    writer.submit({.camera = "gate", .type = events::Type::object_start, .time = from_epoch_ms(1000), .track = track});
    track.box.left = 0.5;
    writer.note_seen("gate", from_epoch_ms(9000), false, {&track, 1});
    eventually([&] {
      return !database().spool()->empty() && database().spool()->oldest(9, Spool::Sightings::included)->size() == 2;
    });
  }
  reopen();
  const EventWriter writer(database(), {});
  eventually([&] { return rows("events") == 2; });
  const events::Event end = database().find_events({}).value().events.at(0);
  EXPECT_EQ(std::tuple(end.type, end.time, end.track->box.left),
            std::tuple(events::Type::object_end, from_epoch_ms(9000), 0.5F));
}

}  // namespace
}  // namespace watchword::store
