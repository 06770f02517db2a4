#include "store/event_writer.hpp"

#include <SQLiteCpp/Database.h>
#include <gmock/gmock.h>
#include <sys/resource.h>

#include <csignal>
#include <latch>
#include <map>

#include "base/testing.hpp"

namespace watchword::store {
namespace {

class Writer : public ::testing::Test {
 protected:
  Database& database() { return *database_; }
  SQLite::Database connect() const { return {(folder_.path() / "watchword.db").string(), SQLite::OPEN_READWRITE}; }
  std::int64_t rows(const std::string& table) const {
    return connect().execAndGet("SELECT count(*) FROM " + table).getInt64();
  }

  /// One flush gives up after a second, which a busy machine may need.
  static sched::Counts drain(EventWriter& writer) {
    for (int round = 0; round < 60; ++round) {
      writer.flush();
      const sched::Counts counts = writer.ledger().counts;
      if (counts.queued + counts.running == 0) break;
    }
    EXPECT_TRUE(writer.ledger().counts.balances());
    return writer.ledger().counts;
  }

 private:
  testing::TemporaryFolder folder_;
  std::unique_ptr<Database> database_ = Database::open(folder_.path()).value();
};

TEST_F(Writer, StoresAndAnnouncesEveryThreadsEventsInOrder) {
  std::map<std::string, std::vector<double>> announced;
  {
    EventWriter writer(database(), [&](const Event& event) {
      EXPECT_EQ(database().thumbnail(event.id).value(), "jpeg");
      EXPECT_TRUE(event.has_thumbnail && event.thumbnail.empty());
      announced[event.camera].push_back(*event.media_time);
    });
    std::vector<std::jthread> cameras;
    for (const char* camera : {"a", "b", "c"}) {
      cameras.emplace_back([&, camera] {
        for (int index = 0; index < 100; ++index) {
          writer.submit({.camera = camera, .media_time = index, .thumbnail = "jpeg"});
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

TEST_F(Writer, StoresWhatIsWaitingWhenItEnds) {
  EventWriter(database(), {}).submit({});
  EXPECT_EQ(rows("events"), 1);
}

TEST_F(Writer, WaitsOutALock) {
  EventWriter writer(database(), {});
  SQLite::Database other = connect();
  other.exec("BEGIN EXCLUSIVE");
  writer.submit({});
  writer.flush();
  EXPECT_EQ(writer.ledger().counts.completed, 0);
  other.exec("COMMIT");
  EXPECT_EQ(drain(writer).completed, 1);
}

TEST_F(Writer, WaitsOutAFullDisk) {
  EventWriter writer(database(), {});
  rlimit usual{};
  getrlimit(RLIMIT_FSIZE, &usual);
  const rlimit small{4 << 20, usual.rlim_max};
  const auto handler = std::signal(SIGXFSZ, SIG_IGN);
  setrlimit(RLIMIT_FSIZE, &small);
  writer.submit({.thumbnail = std::string(5 << 20, 'x')});
  writer.flush();
  const auto completed = writer.ledger().counts.completed;
  setrlimit(RLIMIT_FSIZE, &usual);
  EXPECT_EQ(completed, 0);
  EXPECT_EQ(drain(writer).completed, 1);
  EXPECT_EQ(rows("thumbnails"), 1);
  std::signal(SIGXFSZ, handler);
}

TEST_F(Writer, EndsAndReportsTheLossWhileTheLockStays) {
  SQLite::Database other = connect();
  other.exec("BEGIN EXCLUSIVE");
  ::testing::internal::CaptureStderr();
  EventWriter(database(), {}).submit({});
  EXPECT_THAT(::testing::internal::GetCapturedStderr(), ::testing::HasSubstr("lost 1 events"));
}

TEST_F(Writer, ShedsThumbnailsBeforeEvents) {
  std::latch gate(1);
  EventWriter writer(database(), [&](const Event&) { gate.wait(); });
  writer.submit({.thumbnail = "jpeg"});
  writer.submit({.thumbnail = std::string(EventWriter::most_thumbnail_bytes, 'x')});
  writer.submit({.text = std::string(EventWriter::most_text_bytes + 1, 'x')});
  for (std::size_t count = 0; count < EventWriter::most_events; ++count) writer.submit({});
  gate.count_down();

  const sched::Counts counts = drain(writer);
  EXPECT_EQ(counts.completed, EventWriter::most_events);
  EXPECT_EQ(counts.refused, 3);
  EXPECT_EQ(counts.stale, 1);
  EXPECT_EQ(rows("thumbnails"), 1);
}

TEST_F(Writer, GoesOnAfterALastingFailureOrAThrowingListener) {
  connect().exec("CREATE TRIGGER no BEFORE INSERT ON thumbnails BEGIN SELECT raise(ABORT, 'no'); END");
  EventWriter writer(database(), [](const Event&) { throw std::runtime_error("listener"); });
  writer.submit({.thumbnail = "jpeg"});
  EXPECT_EQ(drain(writer).failed, 1);
  for (const int count : {1, 2}) {
    writer.submit({});
    EXPECT_EQ(drain(writer).completed, count);
  }
}

}  // namespace
}  // namespace watchword::store
