#pragma once

#include "sched/job.hpp"

namespace watchword::sched {

/// Work in the terms that it was described in, so that it is priced anew as the model learns.
struct Amount {
  static Amount of(const JobOptions& job) {
    return job.cost ? Amount{.stated_seconds = job.cost->count()} : Amount{.jobs = 1, .units = job.units};
  }

  Amount operator+(const Amount& more) const {
    return {jobs + more.jobs, units + more.units, stated_seconds + more.stated_seconds};
  }
  Amount operator-(const Amount& less) const {
    return {jobs - less.jobs, units - less.units, stated_seconds - less.stated_seconds};
  }

  double jobs = 0;
  double units = 0;
  double stated_seconds = 0;
};

/// Learns a job's time on a worker as a fixed part and a part for each unit, from the last fifty jobs or so. It is
/// wall time, so it includes blocking and the cores that others take. One caller at a time.
class CostModel {
 public:
  explicit CostModel(Seconds unit_guess = {}) : per_unit_(unit_guess.count()) {}

  void learn(double units, Seconds took);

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
