#pragma once

#include <SQLiteCpp/Database.h>
#include <gmock/gmock.h>

#include "store/event_pruning.hpp"
#include "store/outbox.hpp"
#include "store/test_postgres.hpp"

namespace watchword::store {

using namespace std::chrono_literals;
using ::testing::ElementsAre;
using ::testing::FieldsAre;
using ::testing::HasSubstr;

/// For what SQLite and PostgreSQL must both do.
class Contract : public ::testing::TestWithParam<std::string> {
 protected:
  static void TearDownTestSuite() { postgres.reset(); }

  void SetUp() override {
    if (GetParam() != "PostgreSQL") return;
    if (!postgres) postgres.emplace();
    url_ = postgres->create();
  }

  const std::filesystem::path& folder() const { return folder_.path(); }
  const std::string& url() const { return url_; }

  std::unique_ptr<Database> open() const {
    auto database = Database::open(folder(), url_);
    if (!database) throw std::runtime_error(database.error().message);
    return std::move(*database);
  }

  std::unique_ptr<Database> open_with(const std::vector<events::Event>& events) const {
    auto database = open();
    std::vector<Entry> entries(events.begin(), events.end());
    database->add_events(entries).value();
    return database;
  }

  void run_sql(const std::string& sql) const {
    if (!url_.empty()) return testing::TestPostgres::run(url_, sql);
    SQLite::Database((folder() / "watchword.db").string(), SQLite::OPEN_READWRITE).exec(sql);
  }

  void set_version(int version) const {
    run_sql((url_.empty() ? "PRAGMA user_version = " : "UPDATE watchword_schema SET version = ") +
            std::to_string(version));
  }

  static void add_messages(Outbox& outbox, const std::string& webhook, int count, UtcTime now) {
    std::vector<WebhookMessage> messages(count, {.webhook = webhook});
    for (int index = 0; index < count; ++index) messages[index].key = messages[index].payload = std::to_string(index);
    outbox.add(messages, now).value();
  }

  static void prune(Database& database, const config::EventLimits& limits, UtcTime now) {
    while (!prune_events(database, limits, now).value().empty()) {
    }
  }

  static UtcTime at(int milliseconds) { return UtcTime(std::chrono::milliseconds(milliseconds)); }

  static std::vector<std::int64_t> ids_of_all_pages(const Database& database, EventQuery query) {
    std::vector<std::int64_t> ids;
    do {
      const EventPage page = database.find_events(query).value();
      EXPECT_TRUE(query.cursor.empty() || !page.events.empty());
      for (const events::Event& event : page.events) ids.push_back(event.id);
      query.cursor = page.next;
    } while (!query.cursor.empty());
    return ids;
  }

 private:
  static inline std::optional<testing::TestPostgres> postgres;
  testing::TemporaryFolder folder_;
  std::string url_;
};

}  // namespace watchword::store
