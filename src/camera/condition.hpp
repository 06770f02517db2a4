#pragma once

#include "base/json_object.hpp"
#include "camera/camera.hpp"

namespace watchword::camera {

/// What only the node that runs a camera knows of it.
struct Condition {
  static Condition of(Camera& camera);

  CameraStatus status;
  archive::RecorderStatus recorder;
  std::optional<media::VideoFormat> video;
  std::optional<std::string> transcriber_problem;  ///< Absent while transcribing is turned off.
};

void describe_condition(JsonObject& out, const Condition& condition);
void describe_recorder(JsonObject& out, const archive::RecorderStatus& status);

}  // namespace watchword::camera
