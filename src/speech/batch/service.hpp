#pragma once

#include <condition_variable>
#include <thread>

#include "base/disk_budget.hpp"
#include "sched/ledger.hpp"
#include "speech/batch/order.hpp"

namespace watchword::batch {

/// Takes batch jobs into the database, and runs those of any node at low priority. Safe on any thread.
class Service {
 public:
  /// Each holds a piece in memory.
  static constexpr int most_uploads = 64;

  /// A job that has lost this many nodes may be what kills them.
  static constexpr int most_attempts = 10;

  /// A file on its way into the database. Its calls wait for that. One caller at a time.
  class Upload : public speech::Upload {
   public:
    /// Jobs with the same `owner` and `key` are one job. An empty key is like no other.
    virtual Result<store::Batch> submit(const Order& order, const std::string& owner, const std::string& key) = 0;
  };

  /// It runs up to `width` jobs at once.
  Service(store::Database& database, speech::Service& speech, std::shared_ptr<DiskBudget> budget, std::string node,
          int width);

  /// Jobs in hand go back to the queue.
  ~Service();

  /// Does not wait.
  Result<std::unique_ptr<Upload>> begin_upload(std::optional<std::uint64_t> announced_bytes);

  store::Batches& jobs() { return jobs_; }

  /// Gives back the jobs in hand, and claims no more. Does not wait.
  void announce_stop();

  int uploads() const { return shared_->uploads; }

  /// Of all nodes' jobs that have not ended, as last counted.
  std::int64_t backlog() const { return backlog_; }

  /// An item is one claim. It is cancelled if it is given back, and stale if another node has taken the job.
  sched::LedgerSnapshot ledger() const { return ledger_.snapshot(); }

 private:
  class StoredUpload;

  /// What an upload may still touch when its connection outlives the service.
  struct Shared {
    std::atomic<int> uploads = 0;
    std::mutex mutex;
    std::vector<std::string> abandoned;
  };

  void work(const std::stop_token& stop);
  std::optional<store::Batch> next_job(const std::stop_token& stop);
  void tidy(const std::stop_token& stop);
  Result<> check_room(std::uint64_t bytes) const;
  sched::Outcome run(const store::Batch& job, const std::stop_token& stop);
  Result<speech::Transcript> transcribe(const store::Batch& job, const std::stop_token& stop);
  void wake();

  speech::Service& speech_;
  const std::shared_ptr<DiskBudget> budget_;
  const bool sound_is_local_;  ///< The database is on the budget's disk.
  const std::string node_;
  store::Batches jobs_;
  sched::Ledger ledger_;
  std::atomic<std::int64_t> backlog_ = 0;
  std::atomic<std::uint64_t> stored_bytes_ = 0;
  const std::shared_ptr<Shared> shared_ = std::make_shared<Shared>();

  std::mutex polling_;      ///< One idle worker looks for work, and the rest wait for this.
  std::string last_owner_;  ///< Of the job that was claimed last.

  std::mutex mutex_;
  std::condition_variable_any woken_;
  bool has_news_ = false;
  std::vector<std::jthread> workers_;
  std::jthread tidier_;
};

}  // namespace watchword::batch
