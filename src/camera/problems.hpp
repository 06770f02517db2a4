#pragma once

#include "base/problem.hpp"
#include "camera/camera.hpp"
#include "infer/model_status.hpp"

/// What can be wrong with cameras and their detectors, in the words of the server's health.
namespace watchword::camera {

void add_stream_problems(const std::string& camera, const CameraStatus& status, Problems& problems);
/// For settings that make no sense without a picture.
void add_sound_only_problems(const config::Camera& camera, Problems& problems);
void add_label_problems(const config::Camera& camera, const LoopDetectors& detectors, Problems& problems);
/// For zones and lines that cannot raise what they were drawn for.
void add_shape_problems(const config::Camera& camera, Problems& problems);
void add_model_problems(const infer::ModelStatus& model, Problems& problems);

}  // namespace watchword::camera
