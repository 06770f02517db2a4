#include "config/modes.hpp"

#include "base/text.hpp"
#include "config/keys/keys.hpp"
#include "config/limits.hpp"

namespace watchword::config {
namespace {

Value declare_camera_names(std::vector<std::string>& names, std::string_view otherwise) {
  return as::words(names, &Field::names).otherwise(otherwise);
}

Value declare_mode(Mode& mode) {
  const nlohmann::json labels = mode.labels ? nlohmann::json(*mode.labels) : nlohmann::json();
  return as::map({
      {"labels",
       as::custom(Value::Kind::words, mode.labels, &Field::labels, labels).otherwise("`person`; in `home`, none"),
       "A track with one of these labels makes its visit an alert. With `[]`, none does."},
      {"cameras", declare_camera_names(mode.cameras, "all"), "Only tracks on these cameras do so."},
      {"zones", as::words(mode.zones, &Field::names).otherwise("anywhere"),
       "On a camera that has one of these zones, only tracks that enter it do so. Other cameras are not narrowed."},
      {"triggers", as::flag(mode.triggers), "A doorbell or sensor makes its visit an alert, on any camera."},
      {"watchwords", as::flag(mode.watchwords), "So does a watchword."},
      {"schedule", declare_schedule(mode.schedule).otherwise("never"),
       "The mode comes on by itself for these windows, unless another is chosen meanwhile."},
      {"no_recording", declare_camera_names(mode.no_recording, "none"),
       "These cameras record only when they are told to by hand."},
      {"no_listening", declare_camera_names(mode.no_listening, "none"),
       "The sound of these cameras is not played, recorded or transcribed."},
      {"cameras_off", declare_camera_names(mode.cameras_off, "none"), "These cameras are not read at all."},
  });
}

}  // namespace

Modes complete_modes(Modes stated) {
  for (const char* name : {"home", "away", "night"}) stated.try_emplace(name);
  for (auto& [name, mode] : stated) {
    if (!mode.labels) mode.labels = name == "home" ? std::vector<std::string>() : std::vector<std::string>{"person"};
  }
  return stated;
}

Value declare_modes(Modes& modes) {
  Mode each;
  Value value = as::named(limits::modes, declare_mode(each).called("ModeSettings"), [&modes](const Field& field) {
    // "Home" is the built-in mode, and no second one beside it.
    const std::string name = field.rename(to_lower(field.name()));
    if (modes.contains(name)) field.refuse("is there twice; the names of modes are the same in any case");
    Mode taken;
    declare_mode(taken).read(field);
    modes[name] = std::move(taken);
  });
  value.current = nlohmann::json::object();
  for (auto& [name, mode] : modes) value.current[name] = declare_mode(mode).spelled();
  return value;
}

Value declare_visit_limits(events::VisitLimits& limits) {
  using namespace std::chrono_literals;
  Value value = as::map({
      {"gap", as::duration(limits.gap, 2s, 10min), "A visit ends when it has been quiet for this long."},
      {"max_length", as::duration(limits.max_length, 10s, 30min),
       "What goes on for longer than this begins a new visit."},
  });
  if (limits != events::VisitLimits()) value.current = value.spelled();
  return value;
}

}  // namespace watchword::config
