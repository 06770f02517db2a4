#include "alerts/mqtt/controls.hpp"

#include <nlohmann/json.hpp>

#include "base/text.hpp"
#include "config/alert_settings.hpp"

namespace watchword::alerts {
namespace {

using config::Configuration;
using nlohmann::json;

std::string on_or_off(bool on) { return on ? "ON" : "OFF"; }

bool detects(const config::Camera& camera) {
  return camera.analysis.vision.region.enabled || camera.analysis.vision.sweep.enabled;
}

/// On goes back to the loops that all cameras have, unless that is none.
Result<Configuration> set_detection(const std::string& id, const Configuration& now, const std::string& choice) {
  const auto with_loops = [&](const json& enabled) {
    const json loop = {{"enabled", enabled}};
    return now.patch_camera(id, {{"detector", {{"region", loop}, {"sweep", loop}}}});
  };
  if (choice == "OFF") return with_loops(false);
  if (const config::Camera* camera = now.find_camera(id); camera != nullptr && detects(*camera)) return now;
  auto inherited = with_loops(nullptr);
  return !inherited || detects(*inherited->find_camera(id)) ? inherited : with_loops(true);
}

}  // namespace

Result<std::string> Control::read(std::string_view payload) const {
  std::string word = to_lower(trim(payload));
  if (word == "true" || word == "1") word = "on";
  if (word == "false" || word == "0") word = "off";
  std::string all;
  for (const std::string& choice : choices) {
    if (to_lower(choice) == word) return choice;
    all += (all.empty() ? "" : ", ") + choice;
  }
  return fail(Fault::invalid, "it takes one of {}", all);
}

std::vector<Control> camera_controls(const config::Camera& camera) {
  const auto set = [id = camera.id](const std::string& key) {
    return [id, key](const Configuration& now, const std::string& choice) {
      return now.patch_camera(id, {{key, choice}});
    };
  };
  const auto& modes = config::record_mode_names;
  return {{"enabled", "Enabled", on_or_off(camera.enabled), set("enabled")},
          {"detect", "Detect objects", on_or_off(detects(camera)), std::bind_front(set_detection, camera.id)},
          {"transcribe", "Transcribe", on_or_off(camera.transcription.enabled), set("transcribe")},
          {"record", "Record", std::string(modes.at(std::to_underlying(camera.recording.mode))), set("record"),
           std::vector<std::string>(modes.begin(), modes.end())}};
}

Control rule_control(const std::string& name, bool enabled) {
  const auto change = [name](const Configuration& now, const std::string& choice) {
    json patch;
    patch["rules"][name] = {{"exists", true}, {"enabled", choice == "ON"}};
    return now.patch_alerts(patch);
  };
  return {"enabled", "Rule " + name, on_or_off(enabled), change};
}

}  // namespace watchword::alerts
