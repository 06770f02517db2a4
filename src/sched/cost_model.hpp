#pragma once

#include "sched/job.hpp"

namespace watchword::sched {

/// Work in the terms that it was described in, so that it is priced anew as the model learns.
struct Amount {
  static Amount of(const JobOptions& job) {
    if (job.cost) return {.stated_seconds = job.cost->count()};
    return {.jobs = 1, .units = job.units, .series = job.later_units > 0 ? 1.0 : 0, .later_units = job.later_units};
  }

  Amount operator+(const Amount& more) const {
    return {jobs + more.jobs, units + more.units, stated_seconds + more.stated_seconds, series + more.series,
            later_units + more.later_units};
  }
  Amount operator-(const Amount& less) const {
    return {jobs - less.jobs, units - less.units, stated_seconds - less.stated_seconds, series - less.series,
            later_units - less.later_units};
  }

  double jobs = 0;
  double units = 0;
  double stated_seconds = 0;

  // Steps that are yet to be submitted, and so are no part of the time.
  double series = 0;  ///< The jobs that have some.
  double later_units = 0;
};

/// Learns a job's time as a fixed part and a part for each unit, from the last fifty jobs or so. One caller at a time.
class CostModel {
 public:
  explicit CostModel(Seconds unit_guess = {}) : per_unit_(unit_guess.count()) {}

  void learn(double units, Seconds took);

  /// For a job that has taken this long so far. It counts only until there is a sample.
  void raise_guess(double units, Seconds taken);

  /// That the prices rest on.
  int samples() const { return samples_; }

  Seconds time(const Amount& work) const {
    return Seconds(per_job_ * work.jobs + per_unit_ * work.units + work.stated_seconds);
  }

  /// How far predictions miss, as a fraction of the mean time.
  double spread() const { return mean_time_ > 0 ? mean_error_ / mean_time_ : 0; }

  /// The most by which one of the last few hundred jobs ran over its prediction.
  Seconds worst_overrun() const { return Seconds(overrun_); }

 private:
  double per_job_ = 0;
  double per_unit_;

  int samples_ = 0;
  double mean_units_ = 0;
  double mean_time_ = 0;
  double variance_ = 0;
  double covariance_ = 0;
  double mean_error_ = 0;
  double overrun_ = 0;
};

}  // namespace watchword::sched
