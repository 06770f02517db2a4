#pragma once

#include <nlohmann/json_fwd.hpp>

#include "camera/services.hpp"

namespace watchword::server {

nlohmann::json describe_track(const vision::TrackView& track);

/// The live feed's message for an observation that has an insight.
nlohmann::json describe_insight(const std::string& camera, const camera::Observation& observation);

}  // namespace watchword::server
