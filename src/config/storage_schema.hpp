#pragma once

#include "config/config.hpp"
#include "config/field.hpp"

/// The keys that say what is recorded, where, and for how long.
namespace watchword::config {

std::string read_database(const Field& field);
void read_storage(const Field& field, Storage& storage);

/// A camera's `record`, `recording` and `storage`.
RecordMode read_record_mode(const Field& field);
void read_recording(const Field& field, Recording& recording);
void read_camera_storage(const Field& field, FootageLimits& limits);

}  // namespace watchword::config
