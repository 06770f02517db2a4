#pragma once

#include <condition_variable>
#include <deque>
#include <thread>

#include "base/signal.hpp"
#include "sched/ledger.hpp"
#include "store/track_index.hpp"

namespace watchword::search {

/// Describes each finished track once, on one thread of the lowest priority. A track's crops wait in memory. One that
/// is refused, or whose crops a restart or an outage lost, stays listed in the database, and is described later from
/// its thumbnail.
class Describer {
 public:
  static constexpr std::size_t most_waiting = 256;

  Describer(store::Database& database, Signal<store::Entry>& stored, std::shared_ptr<sched::Ledger> ledger);
  ~Describer();

 private:
  struct Job {
    events::Event end;
    MonoTime since;
  };

  void offer(const store::Entry& event);
  void work_until(const std::stop_token& stop);
  /// Gives the time at which to look again.
  MonoTime work_off_backlog();
  bool describe(std::vector<Job> jobs);

  store::TrackIndex index_;
  const std::shared_ptr<sched::Ledger> ledger_;
  bool failing_ = false;

  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::deque<Job> waiting_;
  bool backlog_grew_ = false;

  std::jthread thread_;
  Subscription subscription_;
};

}  // namespace watchword::search
