#pragma once

#include <grpcpp/ext/server_metric_recorder.h>

#include "speech/service/service.hpp"

namespace watchword::rpc {

/// Keeps the ORCA report that goes out with each answer. update() is for one thread.
class LoadReport {
 public:
  grpc::experimental::ServerMetricRecorder* recorder() { return recorder_.get(); }

  /// gRPC's weighted round robin weighs a server by its rate over its utilisation. Each second of predicted wait counts
  /// as a further whole utilisation, so a queue lowers the weight.
  void update(const sched::Load& load) {
    const MonoTime now = mono_now();
    const double seconds = std::chrono::duration<double>(now - std::exchange(sampled_, now)).count();
    const auto smooth = [&](double& mean, double& before, double total) {
      mean += std::min(seconds / memory_seconds, 1.0) * ((total - std::exchange(before, total)) / seconds - mean);
    };
    smooth(rate_, completed_, static_cast<double>(load.counts.completed));
    smooth(busy_, busy_seconds_, load.busy_time.count());
    const double utilisation = std::clamp(busy_ / std::max(load.core_threads, 1), 0.0, 1.0);
    recorder_->SetQps(rate_);
    recorder_->SetCpuUtilization(utilisation);
    recorder_->SetApplicationUtilization(utilisation + load.predicted_wait.count());
    recorder_->SetNamedUtilization("queue", std::min(load.fullness, 1.0));
  }

 private:
  static constexpr double memory_seconds = 5;

  std::unique_ptr<grpc::experimental::ServerMetricRecorder> recorder_ =
      grpc::experimental::ServerMetricRecorder::Create();
  MonoTime sampled_ = mono_now();
  double completed_ = 0;
  double busy_seconds_ = 0;
  double rate_ = 0;
  double busy_ = 0;
};

}  // namespace watchword::rpc
