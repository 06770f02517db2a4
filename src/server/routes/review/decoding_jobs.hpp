#pragma once

#include <atomic>

#include "sched/lane.hpp"
#include "sched/ledger.hpp"
#include "server/http/replies.hpp"

namespace watchword::server {

/// Workers of low priority for requests that decode footage, with a bound and a ledger. Safe on any thread.
class DecodingJobs {
 public:
  /// It answers the request, and tells whether that was with success. It is asked to stop when the client leaves.
  using Job = std::function<bool(const std::stop_token&)>;

  /// `most` counts those that run and those that wait. `what` names them in a refusal.
  DecodingJobs(const std::string& name, int threads, int most, std::string what, std::shared_ptr<sched::Ledger> ledger);

  ~DecodingJobs() { closing_.request_stop(); }

  /// False if there are too many. The request has then had its refusal.
  bool post(const std::shared_ptr<Exchange>& exchange, Job job);

  /// For a job that makes one JPEG.
  void post_picture(const std::shared_ptr<Exchange>& exchange,
                    std::function<Result<std::string>(const std::stop_token&)> make);

 private:
  const int most_;
  const std::string what_;
  const std::shared_ptr<sched::Ledger> ledger_;
  std::atomic<int> taken_ = 0;
  std::stop_source closing_;
  sched::Lane lane_;
};

}  // namespace watchword::server
