#pragma once

#include "server/routes/cameras/live_feed.hpp"

namespace watchword::server {

/// The live feed's message for an observation that has an insight.
void describe_insight(JsonObject& out, const CameraFrame& frame);

}  // namespace watchword::server
