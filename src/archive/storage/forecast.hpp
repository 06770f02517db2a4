#pragma once

#include "archive/storage/limits.hpp"
#include "store/usage.hpp"

namespace watchword::archive {

/// How long footage will be kept if cameras go on recording as they have lately.
struct Forecast {
  static constexpr std::chrono::days basis{1};

  struct Camera {
    std::uint64_t bytes_per_day = 0;
    double days = 0;  ///< By all of its limits.
  };

  std::map<std::string, Camera> cameras;  ///< Those whose first footage is ten minutes old.
  std::optional<double> days;             ///< That fit in the room, whatever the limits of age.
};

/// `lately` is what has been recorded within the basis, and `room` is what all footage may take.
Forecast forecast(const std::map<std::string, store::Recorded>& lately, const Limits& limits, std::uint64_t room,
                  UtcTime now);

}  // namespace watchword::archive
