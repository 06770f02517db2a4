// "This is not a person": an event's label and box go into its camera's settings.
#include "config/limits.hpp"
#include "events/labels.hpp"
#include "server/routes/history/past_pictures.hpp"
#include "server/routes/routes.hpp"

namespace watchword::server {
namespace {

void read_dismissed_event(Input& in, std::int64_t& id) { in.read(Place::path, "id", id); }

void describe_dismissal(JsonObject& out, const config::Dismissal& dismissal) {
  out.add("label", dismissal.label);
  out.add("box", dismissal.box);
}

/// As the settings spell it.
Result<Json> dismissal_of(const events::Event& event) {
  const Box box = event.track ? intersection(event.track->box, whole_picture) : Box();
  if (!event.track || event.track->label == events::unknown_label || box.area() <= 0)
    return fail(Fault::conflict, "event {} is not about a thing with a label; use a motion mask instead", event.id);
  return to_json(config::Dismissal{event.track->label, box}, describe_dismissal);
}

struct Dismissals {
  /// Puts the event's entry on its camera's list or takes it off, and gives that entry.
  Result<Json> set(const Call& call, std::int64_t id, bool dismissed) const {
    const auto event = visible_event(records, call, id);
    const auto entry = event.and_then(dismissal_of);
    if (!entry) return entry;
    const auto edit = [&](const config::Configuration& now) -> Result<config::Configuration> {
      const auto camera = now.describe_camera(event->camera);
      if (!camera) return std::unexpected(camera.error());
      auto list = camera->value("dismissed", Json::array_t());
      std::erase(list, *entry);
      if (dismissed) list.push_back(*entry);
      if (list.size() > config::limits::shapes) {
        return fail(Fault::conflict, "camera \"{}\" has {} dismissed things, which is the most; remove one first",
                    event->camera, config::limits::shapes);
      }
      return now.patch_camera(event->camera, {{"dismissed", list.empty() ? Json() : Json(list)}});
    };
    return settings.change(edit).transform([&](const config::Configuration&) { return *entry; });
  }

  Records records;
  config::SettingsStore& settings;
};

}  // namespace

void add_dismissal_routes(Router& router, const Records& records, config::SettingsStore& settings) {
  const Dismissals dismissals{records, settings};
  router.add(
      {"POST", "/api/v1/events/{id}/dismiss", Right::admin, On::changes, "dismissEvent",
       "Silence a thing with the event's label and box, for as long as it stays there"},
      read_dismissed_event, [dismissals](const Call& call, std::int64_t id) { return dismissals.set(call, id, true); },
      settings_reply("Dismissal"));
  router.add(
      {"DELETE", "/api/v1/events/{id}/dismiss", Right::admin, On::changes, "undoDismissal", "Report that thing again"},
      read_dismissed_event,
      [dismissals](const Call& call, std::int64_t id) {
        return dismissals.set(call, id, false).transform([](const Json&) {});
      },
      no_content);
}

}  // namespace watchword::server
