#include "review/mode_rules.hpp"

#include "base/text.hpp"
#include "config/alert_settings.hpp"

namespace watchword::review {
namespace {

bool has_zone(const config::Camera& camera, const std::string& zone) {
  return std::ranges::contains(camera.analysis.vision.zones, zone, &config::Zone::name);
}

/// A camera that has been steered away has no zones in force, and must not fall silent for that.
bool is_narrowed(const config::Mode& mode, const config::Camera* camera, const std::string& label) {
  if (camera == nullptr || camera->analysis.away_from_home) return false;
  return std::ranges::any_of(camera->analysis.vision.zones, [&](const config::Zone& zone) {
    return std::ranges::contains(mode.zones, zone.name) &&
           (zone.labels.empty() || std::ranges::contains(zone.labels, label));
  });
}

/// Empty if it names nothing in vain.
std::string fault_of(const config::Mode& mode, const config::Configuration& configuration) {
  const auto& cameras = configuration.cameras();
  for (const auto* names : {&mode.cameras, &mode.no_recording, &mode.no_listening, &mode.cameras_off}) {
    for (const std::string& id : *names) {
      if (configuration.find_camera(id) == nullptr) return formatted("there is no camera \"{}\"", id);
    }
  }
  for (const std::string& zone : mode.zones) {
    if (std::ranges::none_of(cameras, [&](const config::Camera& camera) { return has_zone(camera, zone); }))
      return formatted("no camera has the zone \"{}\"", zone);
  }
  for (const std::string& label : mode.labels.value_or(std::vector<std::string>())) {
    const auto looks_for_it = [&](const config::Camera& camera) {
      return std::ranges::contains(camera.analysis.vision.labels, to_lower(label), to_lower);
    };
    if (std::ranges::none_of(cameras, looks_for_it)) return formatted("no camera looks for \"{}\"", label);
  }
  return {};
}

}  // namespace

ModeInForce mode_in_force(const config::Modes& modes, const std::string& time_zone, const Selection& chosen,
                          UtcTime now) {
  const bool exists = modes.contains(chosen.mode);
  ModeInForce found{exists ? chosen.mode : config::default_mode, chosen.time};
  if (chosen.held && exists) return found;
  for (const auto& [name, mode] : modes) {
    const auto began = config::window_start(mode.schedule, time_zone, now);
    if (began && *began > found.since) found = {name, *began, true};
  }
  return found;
}

bool is_alerting(const config::Mode& mode, const config::Configuration& configuration, const events::Event& event,
                 const events::Visitor* visitor) {
  if (visitor == nullptr)
    return event.type == events::Type::trigger ? mode.triggers
                                               : event.type == events::Type::watchword && mode.watchwords;
  if (!mode.labels || !std::ranges::contains(*mode.labels, to_lower(visitor->label), to_lower)) return false;
  if (!mode.cameras.empty() && !std::ranges::contains(mode.cameras, event.camera)) return false;
  return !is_narrowed(mode, configuration.find_camera(event.camera), visitor->label) ||
         std::ranges::find_first_of(visitor->zones, mode.zones) != visitor->zones.end();
}

Problems mode_problems(const config::Configuration& configuration) {
  Problems found;
  if (configuration.cameras().empty()) return found;
  for (const auto& [name, mode] : configuration.alerts().modes) {
    const std::string fault = fault_of(mode, configuration);
    if (fault.empty()) continue;
    found.push_back({.kind = "mode.unmatchable",
                     .subject = name,
                     .message = formatted("The mode \"{}\" names what is not there: {}.", name, fault),
                     .advice = "Change the mode under Alerts, or the cameras' settings."});
  }
  return found;
}

}  // namespace watchword::review
