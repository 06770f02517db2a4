#pragma once

#include <map>

#include "base/problem.hpp"
#include "sched/ledger.hpp"

namespace watchword::health {

/// One moment's counts.
struct Sample {
  std::map<std::pair<std::string, std::string>, sched::Counts> stages;  ///< By camera, or none, and name.
  std::map<std::string, std::uint64_t> corrupt_frames;                  ///< By camera.
};

/// The work that was lost between two samples, as problems. It also catches a part that does not report its own.
Problems losses_between(const Sample& before, const Sample& after);

}  // namespace watchword::health
