#pragma once

#include <map>
#include <nlohmann/json_fwd.hpp>
#include <string>

namespace watchword::config {

/// OpenAPI 3.1 component schemas, by name. CameraSettings, Detector and Alerts are what Configuration describes;
/// CameraInput, CameraPatch, DetectorPatch and AlertsPatch are what it takes. The rest are their parts.
std::map<std::string, nlohmann::json> api_schemas();

}  // namespace watchword::config
