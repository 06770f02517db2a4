#pragma once

#include "config/alert_settings.hpp"
#include "config/config.hpp"
#include "config/field.hpp"

/// The keys, and what each may hold. These throw a Refusal.
namespace watchword::config {

/// The defaults, with this host's name.
Server default_server();

/// Checks the whole file, and gives its server settings and its alerts.
Server read_file_settings(Node& root, Reading& reading, Alerts& alerts);

void read_detector(const Field& field, Analysis& analysis);

/// All but the id.
Camera read_camera(const Field& field);

}  // namespace watchword::config
