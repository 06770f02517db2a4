#include "camera/problems.hpp"

#include <algorithm>

#include "base/format.hpp"

namespace watchword::camera {

using Severity = Problem::Severity;

void add_stream_problems(const std::string& camera, const CameraStatus& status, Problems& problems) {
  if (status.state == State::offline) {
    problems.push_back({"camera.offline", camera, "",
                        formatted("Camera \"{}\" is offline: {}.", camera, status.problem),
                        status.problem.contains("certificate has changed")
                            ? "If you have changed it yourself, trust the new one in the viewer."
                            : "Check its power, its network link and its address. The server keeps trying."});
  } else if (status.state == State::connecting) {
    problems.push_back({"camera.connecting", camera, "", formatted("Camera \"{}\" is still connecting.", camera),
                        "It should be online within a few seconds.", Severity::warning});
  } else if (!status.problem.empty()) {
    problems.push_back({"camera.analysis_stream", camera, "",
                        formatted("Camera \"{}\" is analysed from its main stream, since its other one fails ({}).",
                                  camera, status.problem),
                        "Correct or remove the address of its analysis stream. The main stream takes more CPU.",
                        Severity::warning});
  }
}

void add_sound_only_problems(const config::Camera& camera, Problems& problems) {
  const auto add = [&](std::string subject, std::string_view effect, std::string_view remedy) {
    problems.push_back({"camera.sound_only", camera.id, std::move(subject),
                        formatted("Camera \"{}\" sends only sound, {}.", camera.id, effect),
                        formatted("{}, or give it the address of a stream that has video.", remedy),
                        Severity::warning});
  };
  if (!camera.transcription.enabled)
    add("transcribe", "and that is not transcribed, so it reports nothing", "Turn its transcription on");
  if (camera.recording.mode == config::RecordMode::continuous)
    add("record", "which is never recorded, though it is set to record all the time", "Set it to record around events");
  if (!camera.analysis.vision.zones.empty() || !camera.analysis.vision.lines.empty())
    add("shapes", "so its zones and lines report nothing", "Remove them");
}

void add_label_problems(const config::Camera& camera, const LoopDetectors& detectors, Problems& problems) {
  for (const std::string& fault : unknown_labels(camera.analysis, detectors)) {
    problems.push_back({"camera.unknown_label", camera.id, fault,
                        formatted("Camera \"{}\" asks for something that it can never report: {}{}", camera.id, fault,
                                  fault.ends_with('?') ? "" : "."),
                        "Correct its labels, or choose a model that has this one."});
  }
}

void add_shape_problems(const config::Camera& camera, Problems& problems) {
  const config::Vision& vision = camera.analysis.vision;
  if (camera.analysis.away_from_home && (!vision.zones.empty() || !vision.lines.empty())) {
    problems.push_back(
        {"camera.away_from_home", camera.id, "",
         formatted("Camera \"{}\" has been steered away, so its zones and lines are suspended.", camera.id),
         "Send it home, or resume them if they fit this view.", Severity::warning});
  }
  const auto check = [&](std::string_view kind, const auto& shape) {
    const auto missing = std::ranges::find_if(
        shape.labels, [&](const std::string& label) { return !std::ranges::contains(vision.labels, label); });
    if (missing == shape.labels.end()) return;
    problems.push_back({"camera.shape_label", camera.id, formatted("{} {}", kind, shape.name),
                        formatted("The {} \"{}\" waits for \"{}\", which camera \"{}\" does not look for.", kind,
                                  shape.name, *missing, camera.id),
                        formatted("Add it to the camera's labels, or take it from the {}'s.", kind),
                        Severity::warning});
  };
  for (const config::Zone& zone : vision.zones) check("zone", zone);
  for (const config::Line& line : vision.lines) check("line", line);
}

void add_model_problems(const infer::ModelStatus& model, Problems& problems) {
  if (model.state == infer::ModelStatus::State::failed) {
    problems.push_back({"detector.missing", "", model.name,
                        formatted("No detector is loaded, so no person or other object is reported: {}.", model.note),
                        "Give the server the model, or a way to download it. Motion is still recorded."});
  } else if (model.state == infer::ModelStatus::State::loading) {
    problems.push_back({"detector.loading", "", model.name,
                        formatted("The detector \"{}\" is still loading, and reports nothing yet.", model.name),
                        "Wait for it. Motion is recorded meanwhile.", Severity::warning});
  } else if (!model.note.empty()) {
    problems.push_back({"detector.substitute", "", model.name,
                        formatted("The usual detector is not in use: {}.", model.note),
                        "Give the server the usual model, which follows things better.", Severity::warning});
  }
}

}  // namespace watchword::camera
