#pragma once

#include <nlohmann/json_fwd.hpp>

#include "config/alert_settings.hpp"
#include "config/field.hpp"

/// Days, times of day and time zones, as people type them. The readers throw a Refusal.
namespace watchword::config {

std::vector<TimeWindow> read_schedule(const Field& field);

/// Gives the name as the time zone database spells it.
std::string read_time_zone(const Field& field);

nlohmann::json spell_window(const TimeWindow& window);

}  // namespace watchword::config
