#pragma once

#include <cstdint>
#include <string>

#include "sched/ladder.hpp"

namespace watchword::governor {

/// How the last second went. Each is a fraction.
struct Strain {
  double cpu = 0;
  double frames_lost = 0;
  double searches_lost = 0;
  double held = 0;  ///< Of the time, in which cameras waited for speech to get its share.
};

struct Verdict {
  sched::Ladder::Pressure pressure;
  std::string reason;  ///< For high pressure.
};

Verdict judge(const Strain& strain);

}  // namespace watchword::governor
