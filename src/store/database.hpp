#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <span>

#include "base/error.hpp"
#include "store/commit_policy.hpp"
#include "store/entry.hpp"
#include "store/records.hpp"

namespace watchword::store {

class Engine;
class Spool;

/// Events, the index of recordings, stars and settings, in SQLite in the data folder or, given a URL, in PostgreSQL.
/// Safe on many threads; every call may block. Fault::unavailable marks a failure that may pass.
class Database {
 public:
  /// Creates the folder and the tables if need be, and migrates them. Only one server may hold a folder. A PostgreSQL
  /// server that does not answer is an error, unless this folder has been used with it before.
  static Result<std::unique_ptr<Database>> open(const std::filesystem::path& folder, const std::string& url = {});

  /// For reading only, even while a server runs. Null if there are no tables of today's version.
  static Result<std::unique_ptr<Database>> inspect(const std::filesystem::path& folder, const std::string& url = {});

  /// For changing settings, even while a server runs.
  static Result<std::unique_ptr<Database>> visit(const std::filesystem::path& folder, const std::string& url = {});

  /// Checks the database without changing it, even while a server runs. Gives a line that describes it.
  static Result<std::string> check(const std::filesystem::path& folder, const std::string& url = {});

  ~Database();

  /// Why the last call failed, if it may pass; else empty. Does not block.
  std::string problem() const;

  /// Where events wait out an outage. Never null after open().
  Spool* spool() const;

  /// The id by which PostgreSQL knows this data folder. Empty for SQLite.
  const std::string& node() const;

  /// What only this node keeps, beside its spool. With SQLite, nothing is kept.
  std::string local_setting(const std::string& key) const;
  void set_local_setting(const std::string& key, const std::string& value);

  /// Empty when nothing is stored under `key`. During an outage, the value that was last seen.
  Result<std::string> setting(const std::string& key) const;

  /// Replaces a setting with what `edit` makes of it, with no other writer in between. `edit` may run twice.
  using EditSetting = std::function<Result<std::string>(const std::string&)>;
  Result<std::string> update_setting(const std::string& key, const EditSetting& edit);

  /// Differs after any process has changed a setting.
  Result<std::string> settings_revision() const;

  /// Stores all or none, each with its alerts and its visit, and sets their ids. Gives the ends that it added for what
  /// an earlier run left open and these events begin again.
  Result<std::vector<Entry>> add_events(std::span<Entry> events, const CommitPolicy& policy = {});

  // These two end tracks, zone visits and motion at the last time that they were seen, and give the new events.
  /// For what this data folder's earlier runs left open. This run's uids count up from `first_uid`.
  Result<std::vector<Entry>> end_earlier_runs(std::int64_t first_uid, const CommitPolicy& policy = {});
  /// For what other nodes left open, if they have gone or their cameras have moved here.
  Result<std::vector<Entry>> end_other_nodes(const CommitPolicy& policy = {});

  /// Ends the visits after which it has been quiet for long enough.
  Result<> close_visits(const CommitPolicy& policy = {});

  Result<EventPage> find_events(const EventQuery& query) const;

  /// The events that ended tracks, each with its summary.
  Result<EventPage> find_tracks(EventQuery query) const;

  Result<events::Event> event(std::int64_t id) const;
  Result<std::string> thumbnail(std::int64_t event_id) const;

  /// Buckets start at the range's start. Empty ones are left out.
  Result<std::vector<Activity>> activity(const std::string& camera, TimeRange range, UtcTime::duration bucket) const;
  Result<std::vector<Count>> counts(const std::string& camera, TimeRange range, UtcTime::duration bucket) const;

  /// Both are about this node's files. Adding replaces those with the same camera and start, whoever had them.
  Result<> add_recordings(std::span<const Recording> recordings);
  Result<> remove_recordings(std::span<const Recording> recordings);

  /// Takes for this node the rows that name none, which are from before the database was shared.
  Result<> adopt_recordings();

  /// In the order of Recording.
  Result<std::vector<Recording>> find_recordings(const RecordingQuery& query) const;

  /// By camera, on this node.
  Result<std::map<std::string, std::uint64_t>> recorded_bytes() const;

  Result<Star> add_star(Star star);
  Result<> remove_star(std::int64_t id);

  /// Oldest first. An empty `camera` stands for all.
  Result<std::vector<Star>> stars(const std::string& camera, TimeRange range = all_time) const;

  /// For this module's other tables.
  Engine& engine() const;

  /// For polling, whose success must not hide from problem() that writes fail.
  Engine& unwatched_engine() const;

 private:
  struct State;
  explicit Database(std::unique_ptr<State> state);

  /// Where PostgreSQL's settings are copied to. Null for SQLite.
  Engine* local_engine() const;

  std::unique_ptr<State> state_;
};

/// Copies all that the folder's SQLite database holds into an empty PostgreSQL one, in one transaction, and keeps the
/// ids. Gives the number of rows in each table.
Result<std::map<std::string, std::int64_t>> copy_to_postgres(const std::filesystem::path& folder,
                                                             const std::string& url);

}  // namespace watchword::store
