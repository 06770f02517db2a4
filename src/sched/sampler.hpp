#pragma once

#include <optional>

#include "sched/machine.hpp"

namespace watchword::sched {

/// Reads the machine at intervals, if it is wanted at all.
class Sampler {
 public:
  Sampler(bool wanted, Clock::duration interval) : interval_(interval), due_(wanted ? Clock::now() + interval : never) {
    if (wanted) sensor_.emplace();
  }

  std::optional<MachineUse> read_if_due() {
    if (Clock::now() < due_) return std::nullopt;
    due_ = Clock::now() + interval_;
    return sensor_->read();
  }

  Clock::time_point due() const { return due_; }

 private:
  Clock::duration interval_;
  Clock::time_point due_;
  std::optional<MachineSensor> sensor_;
};

}  // namespace watchword::sched
