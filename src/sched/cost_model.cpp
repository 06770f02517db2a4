#include "sched/cost_model.hpp"

#include <algorithm>
#include <cmath>

namespace watchword::sched {

void CostModel::learn(double units, Seconds took) {
  constexpr int memory = 50;
  const double predicted = time({.jobs = 1, .units = units}).count();
  if (samples_ > 0) overrun_ = std::max(0.997 * overrun_, took.count() - predicted);
  // One stall must not price out the jobs whose times would correct it.
  const double seconds =
      samples_ < 5 ? took.count() : std::min(took.count(), 4 * std::max(predicted, mean_time_) + 0.01);
  samples_ = std::min(samples_ + 1, memory);
  const double weight = 1.0 / samples_;
  const double more_units = units - mean_units_;
  const double more_time = seconds - mean_time_;
  mean_units_ += weight * more_units;
  mean_time_ += weight * more_time;
  variance_ = (1 - weight) * (variance_ + weight * more_units * more_units);
  covariance_ = (1 - weight) * (covariance_ + weight * more_units * more_time);
  if (samples_ > 1) mean_error_ += weight * (std::abs(seconds - predicted) - mean_error_);

  // While jobs are all of one size, the line is drawn towards time in proportion to size.
  if (mean_units_ > 0) {
    constexpr double pull = 0.02;
    const double slope =
        (covariance_ + pull * mean_units_ * mean_time_) / (variance_ + pull * mean_units_ * mean_units_);
    per_unit_ = std::clamp(slope, 0.0, mean_time_ / mean_units_);
  }
  per_job_ = mean_time_ - per_unit_ * mean_units_;
}

void CostModel::raise_guess(double units, Seconds taken) {
  if (samples_ == 0 && units > 0) per_unit_ = std::max(per_unit_, taken.count() / units);
}

}  // namespace watchword::sched
