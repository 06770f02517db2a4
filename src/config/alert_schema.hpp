#pragma once

#include <nlohmann/json_fwd.hpp>

#include "config/alert_settings.hpp"
#include "config/field.hpp"

namespace watchword::config {

/// Adds what the key `alerts` holds. Throws a Refusal.
void read_alerts(const Field& field, Alerts& alerts);

/// In the file's shape and in one standard spelling, with the secrets.
nlohmann::json spell_alerts(const Alerts& alerts);

}  // namespace watchword::config
