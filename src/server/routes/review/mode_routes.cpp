// The mode and the snoozes.
#include "config/alert_settings.hpp"
#include "review/mode_service.hpp"
#include "server/routes/routes.hpp"

namespace watchword::server {
namespace {

struct Snooze {
  std::string camera;
  UtcTime until;
};

struct ShownMode {
  review::ModeInForce mode;
  bool held = false;
  std::vector<std::string> names;
  std::string time_zone;
  std::vector<Snooze> snoozes;
};

ShownMode shown_mode(const review::ModeService& modes, const Call& call) {
  const auto state = modes.state();
  ShownMode shown{state->mode,
                  state->held,
                  {"home", "away", "night"},
                  std::string(config::time_zone_named(state->configuration.alerts().time_zone).name())};
  for (const auto& [name, settings] : state->modes) {
    if (!std::ranges::contains(shown.names, name)) shown.names.push_back(name);
  }
  for (const auto& [camera, until] : state->snoozes) {
    if (camera.empty() || call.rights().sees(camera)) shown.snoozes.push_back({camera, until});
  }
  return shown;
}

void describe_snooze(JsonObject& out, const Snooze& snooze) {
  out.add("camera", text_or_null(snooze.camera), "Null for all");
  out.add("until", snooze.until);
}

void describe_mode(JsonObject& out, const ShownMode& shown) {
  out.name("Mode");
  out.add("mode", shown.mode.name);
  out.add_or_null(shown.mode.since != UtcTime(), "since", shown.mode.since,
                  "When it was chosen, or its window began. Null if none was ever chosen");
  out.add("scheduled", shown.mode.scheduled, "Its schedule has put it on");
  out.add("held", shown.held, "No schedule will replace it");
  out.add("modes", shown.names, "All that can be chosen");
  out.add("time_zone", shown.time_zone, "Of the schedules");
  out.add("snoozes", shown.snoozes, describe_snooze);
}

void read_mode_choice(Input& in, review::Selection& choice) {
  in.allow_other_keys();  // So that a reply can be sent back.
  in.body("mode", choice.mode, {.required = true});
  in.body("held", choice.held, {"It stays on until another is chosen, whatever the schedules say"});
}

void read_snooze_length(Input& in, double& minutes) {
  in.body("minutes", minutes,
          {.about = "From now; 0 ends it",
           .required = true,
           .least = 0,
           .most = std::chrono::minutes(review::ModeService::longest_snooze).count()});
}

}  // namespace

void add_mode_routes(Router& router, review::ModeService& modes) {
  const auto show = [&modes](const Call& call) { return shown_mode(modes, call); };
  const auto snooze = [&modes, show](const Call& call, double minutes) -> Result<ShownMode> {
    const std::string camera = field(call.names, "id");
    if (!camera.empty() && modes.state()->configuration.find_camera(camera) == nullptr)
      return fail(Fault::not_found, "there is no camera \"{}\"", camera);
    return modes.snooze(camera, from_seconds(minutes * 60)).transform([&] { return show(call); });
  };
  router.add({"GET", "/api/v1/mode", Right::login, On::network, "getMode", "The mode and the snoozes"}, show,
             describe_mode);
  router.add(
      {"PUT", "/api/v1/mode", Right::owner, On::changes, "setMode", "Choose the mode"}, read_mode_choice,
      [&modes, show](const Call& call, const review::Selection& choice) {
        return modes.choose(choice.mode, choice.held).transform([&] { return show(call); });
      },
      describe_mode);
  router.add({"PUT", "/api/v1/snooze", Right::owner, On::changes, "snoozeAll",
              "Send nothing about any camera's visits and events for a while"},
             read_snooze_length, snooze, describe_mode);
  router.add({"PUT", "/api/v1/cameras/{id}/snooze", Right::camera_admin, On::changes, "snoozeCamera",
              "Send nothing about this camera's visits and events for a while"},
             read_snooze_length, snooze, describe_mode);
}

}  // namespace watchword::server
