#pragma once

#include <cstdint>
#include <string>

#include "sched/ladder.hpp"

namespace watchword::overload {

/// How the last second went. Each is a fraction.
struct Strain {
  double cpu = 0;
  double frames_lost = 0;
  double searches_lost = 0;
  double held = 0;  ///< Of the time, in which cameras waited for speech to get its share.
};

struct Assessment {
  sched::Ladder::Pressure pressure;
  std::string reason;  ///< For high pressure.
};

Assessment assess(const Strain& strain);

}  // namespace watchword::overload
