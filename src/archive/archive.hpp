#pragma once

#include <thread>

#include "archive/recording/recorder.hpp"
#include "archive/storage/manager.hpp"
#include "archive/storage/volume.hpp"

namespace watchword::archive {

/// All cameras' footage. One thread writes, one syncs and one talks to the database, so that neither a slow sync nor an
/// outage holds up a write. Safe on any thread, but one at a time calls configure() and stop().
class Archive {
 public:
  /// Repairs what a crash has left. `changed` is told when a recorder's status changes, and must not wait. A
  /// folder of recordings that is not there is a problem, and no failure. With no `budget` it makes one. `remote` is
  /// null unless there are other nodes.
  static Result<std::unique_ptr<Archive>> open(const std::filesystem::path& data, const config::Storage& settings,
                                               store::Database& database, std::function<void()> changed,
                                               std::shared_ptr<DiskBudget> budget = nullptr,
                                               std::shared_ptr<const RemoteFootage> remote = nullptr);

  /// Stops, and files what is finished if the database answers.
  ~Archive();

  /// Names the cameras that there are, and those that were, whose footage keeps its limits. Nothing is pruned before
  /// the first call.
  void configure(const SettingsByCamera& cameras, const SettingsByCamera& removed = {});

  /// Null for a camera that is not configured.
  std::shared_ptr<Recorder> recorder(const std::string& camera) const;

  /// Hands an event to its camera's recorder. Never waits.
  void note(const events::Event& event) const;

  /// Gets what has come of this range out of memory, so that it can be played. Waits 1.5 s at most.
  void flush(const std::string& camera, TimeRange range) const;

  /// Deletes what this node has of a camera until now, but for what is starred.
  Result<> delete_footage(const std::string& camera);

  /// Deletes what this node has of a range that is past, starred or not. After a failure, it may be called again.
  Result<> delete_range(const std::string& camera, TimeRange range);

  /// Never waits.
  Problems problems() const;

  /// Writes and syncs what has come. The cameras' streams should have ended.
  void stop();

  const Catalog& catalog() const { return catalog_; }
  StorageManager& storage() { return storage_; }
  const std::shared_ptr<DiskBudget>& budget() const { return budget_; }

 private:
  using Recorders = std::map<std::string, std::shared_ptr<Recorder>>;

  /// When a thread's round began, while it is in one.
  using Busy = std::atomic<MonoTime>;

  Archive(const std::filesystem::path& data, const config::Storage& settings, store::Database& database,
          std::function<void()> changed, std::shared_ptr<DiskBudget> budget);
  Result<> hold_volume();
  void look_for_mismatches();
  Result<> finish_files(const std::string& camera, UtcTime begun_before);
  Problems writing_problems() const;
  Recorders recorders() const;
  void write(bool last);
  void sync();
  void keep();
  FileLimits file_limits(const std::string& camera, const SettingsByCamera& cameras, const StorageStatus& status) const;

  const std::function<void()> changed_;
  const std::shared_ptr<DiskBudget> budget_;
  store::Database& database_;
  Volume volume_;                            ///< The writing thread's.
  std::atomic<bool> volume_is_new_ = false;  ///< It has not been compared with the database yet.
  Catalog catalog_;
  StorageManager storage_;

  mutable std::mutex mutex_;
  std::shared_ptr<const SettingsByCamera> cameras_;
  std::shared_ptr<const SettingsByCamera> retained_;  ///< With the removed ones.
  Recorders recorders_;
  std::vector<std::shared_ptr<Recorder>> retired_;
  std::string sync_problem_;
  Problems mismatches_;

  Busy writing_since_ = MonoTime::max();
  Busy syncing_since_ = MonoTime::max();
  std::jthread keeping_;
  std::jthread syncing_;
  std::jthread writing_;
};

}  // namespace watchword::archive
