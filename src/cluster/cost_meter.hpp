#pragma once

#include "camera/camera.hpp"

namespace watchword::cluster {

/// How many cores one camera takes, by its stages' running time. One caller at a time.
class CostMeter {
 public:
  explicit CostMeter(std::optional<double> known) : cost_(known) {}

  /// Absent until it has been measured once.
  std::optional<double> read(const camera::Camera& camera, MonoTime now) {
    if (sampled_ && now - *sampled_ < interval) return cost_;
    double worked = 0;
    for (const camera::StageStats& stage : camera.stats().stages) worked += stage.ledger.run.sum / 1000;
    if (sampled_) {
      const double cores = std::max(worked - worked_, 0.0) / std::chrono::duration<double>(now - *sampled_).count();
      cost_ = cost_ ? *cost_ + (cores - *cost_) / std::min(++samples_, samples_remembered) : cores;
    }
    sampled_ = now;
    worked_ = worked;
    return cost_;
  }

 private:
  static constexpr std::chrono::seconds interval{5};
  static constexpr int samples_remembered = 60;

  std::optional<double> cost_;
  std::optional<MonoTime> sampled_;
  double worked_ = 0;
  int samples_ = 1;
};

}  // namespace watchword::cluster
