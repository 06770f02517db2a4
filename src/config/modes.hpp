#pragma once

#include <map>
#include <vector>

#include "config/schedule.hpp"

namespace watchword::config {

/// What is an alert while a mode is on, and what cameras leave undone meanwhile.
struct Mode {
  std::optional<std::vector<std::string>> labels;  ///< Absent for people, or in `home` for none.
  std::vector<std::string> cameras;                ///< Empty for all.
  std::vector<std::string> zones;                  ///< They narrow only the cameras that have one of them.
  bool triggers = true;
  bool watchwords = true;
  std::vector<TimeWindow> schedule;
  std::vector<std::string> no_recording;
  std::vector<std::string> no_listening;
  std::vector<std::string> cameras_off;
};

/// By name.
using Modes = std::map<std::string, Mode>;

inline const std::string default_mode = "away";

/// The stated ones with home, away and night, which are always there. Each has its `labels`.
Modes complete_modes(Modes stated);

}  // namespace watchword::config
