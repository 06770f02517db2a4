#include "alerts/rules.hpp"

#include <algorithm>

#include "base/format.hpp"
#include "base/text.hpp"
#include "base/words.hpp"
#include "camera/analysis/loop_detectors.hpp"
#include "events/labels.hpp"

namespace watchword::alerts {
namespace {

bool lets_through(const std::vector<std::string>& filter, std::string_view value) {
  return filter.empty() || std::ranges::contains(filter, value);
}

/// An event is in a zone or on a line, never both, so the two lists are one filter.
bool is_in_place(const config::AlertRule& rule, const events::Event& event) {
  return (rule.zones.empty() && rule.lines.empty()) || std::ranges::contains(rule.zones, event.zone) ||
         std::ranges::contains(rule.lines, event.line);
}

/// A zone or a line, with the labels that can raise its events.
struct Place {
  std::string name;
  std::vector<std::string> labels;
};

bool wants_any(const config::AlertRule& rule, const std::vector<std::string>& labels) {
  return std::ranges::any_of(
      labels, [&](const std::string& label) { return rule.labels.empty() || has_label(rule.labels, label); });
}

/// What some cameras can report.
struct Reach {
  void add(const config::Camera& camera, const ModelLabels& model_labels) {
    const config::Vision& vision = camera.analysis.vision;
    std::vector<std::string> known;
    for (const std::string& model : camera::models_needed(camera.analysis)) {
      const auto given = model_labels ? model_labels(model) : std::vector<std::string>();
      // One that is not loaded is given the benefit of the doubt.
      std::ranges::copy(given.empty() ? vision.labels : given, std::back_inserter(known));
    }
    std::vector<std::string> seen;
    for (const std::string& label : vision.labels) {
      wanted_labels.push_back(label);
      if (label == events::unknown_label || has_label(known, label)) seen.push_back(label);
    }
    std::ranges::copy(seen, std::back_inserter(labels));
    const auto place_of = [&](const auto& shape) {
      Place place{shape.name, seen};
      std::erase_if(place.labels, [&](const std::string& label) { return !lets_through(shape.labels, label); });
      return place;
    };
    std::ranges::move(known, std::back_inserter(known_labels));
    for (const config::Zone& zone : vision.zones) {
      zones.push_back(place_of(zone));
      if (zone.dwell) dwell_zones.push_back(zones.back());
    }
    for (const config::Line& line : vision.lines) lines.push_back(place_of(line));
    hears |= camera.transcription.enabled;
    spots |= camera.transcription.enabled && !camera.transcription.watchwords.empty();
  }

  /// Whether some event of theirs could pass the rule.
  bool serves(const config::AlertRule& rule) const {
    const bool anywhere = rule.zones.empty() && rule.lines.empty();
    const auto has_place = [&](const std::vector<Place>& places, const std::vector<std::string>& named) {
      return std::ranges::any_of(places, [&](const Place& place) {
        return (anywhere || std::ranges::contains(named, place.name)) && wants_any(rule, place.labels);
      });
    };
    const bool of_tracks = wants_any(rule, labels) && rule.phrases.empty();
    const bool unfiltered = anywhere && rule.labels.empty();
    const auto raises = [&](events::Type type) {
      switch (info(type).subject) {
        case events::Subject::track:
          return of_tracks && anywhere;
        case events::Subject::zone:
          return of_tracks && has_place(type == events::Type::zone_dwell ? dwell_zones : zones, rule.zones);
        case events::Subject::line:
          return of_tracks && has_place(lines, rule.lines);
        case events::Subject::words:
          return unfiltered && (type == events::Type::watchword ? spots : hears);
        default:
          return unfiltered && rule.phrases.empty();
      }
    };
    if (std::ranges::contains(rule.types, config::health_type)) return true;
    if (std::ranges::contains(rule.types, config::visit_type)) {
      const bool sees = anywhere ? rule.labels.empty() || wants_any(rule, labels)
                                 : has_place(zones, rule.zones) || has_place(lines, rule.lines);
      if (sees && (rule.phrases.empty() || hears)) return true;
    }
    return std::ranges::any_of(events::type_names, [&](std::string_view name) {
      return lets_through(rule.types, name) && raises(*events::parse_type(name));
    });
  }

  std::vector<std::string> wanted_labels;
  std::vector<std::string> known_labels;  ///< To their models.
  std::vector<std::string> labels;        ///< Both wanted and known.
  std::vector<Place> zones;
  std::vector<Place> dwell_zones;
  std::vector<Place> lines;
  bool hears = false;
  bool spots = false;
};

}  // namespace

bool has_label(const std::vector<std::string>& labels, const std::string& label) {
  return std::ranges::contains(labels, to_lower(label), to_lower);
}

bool holds_phrase(const std::vector<std::string>& phrases, const std::string& text) {
  const std::vector<std::string> said = folded_words(text);
  return std::ranges::any_of(
      phrases, [&](const std::string& phrase) { return Phrase{folded_words(phrase)}.find_in(said).has_value(); });
}

bool is_on_schedule(const config::AlertRule& rule, UtcTime time, const std::string& time_zone) {
  return rule.schedule.empty() ||
         config::window_start(rule.schedule, rule.time_zone.empty() ? time_zone : rule.time_zone, time);
}

bool watches_camera(const config::AlertRule& rule, const std::string& camera) {
  return lets_through(rule.cameras, camera);
}

bool matches(const config::AlertRule& rule, const events::Event& event, const std::string& time_zone) {
  return rule.enabled && watches_camera(rule, event.camera) && lets_through(rule.types, name_of(event.type)) &&
         (rule.labels.empty() || (event.track && has_label(rule.labels, event.track->label))) &&
         is_in_place(rule, event) && (rule.phrases.empty() || holds_phrase(rule.phrases, event.text)) &&
         is_on_schedule(rule, event.time, time_zone);
}

bool awaits_watchword(const config::AlertRule& rule, const events::Event& event,
                      const std::vector<std::string>& watchwords) {
  if (event.type != events::Type::speech || rule.phrases.empty() || !lets_through(rule.types, "watchword"))
    return false;
  return std::ranges::all_of(rule.phrases, [&](const std::string& phrase) {
    return !holds_phrase({phrase}, event.text) || std::ranges::contains(watchwords, folded_words(phrase), folded_words);
  });
}

bool mode_allows(const config::AlertRule& rule, events::Type type, const std::string& name, const config::Mode& mode) {
  if (!rule.modes.empty()) return std::ranges::contains(rule.modes, name);
  switch (info(type).subject) {
    case events::Subject::track:
    case events::Subject::zone:
    case events::Subject::line:
      return !mode.labels || !mode.labels->empty();
    case events::Subject::trigger:
      return mode.triggers;
    case events::Subject::words:
      return mode.watchwords;
    default:
      return true;
  }
}

std::string find_problem(const config::AlertRule& rule, const std::vector<config::Camera>& cameras,
                         const ModelLabels& model_labels) {
  std::vector<std::string> ids;
  Reach all;
  bool can_match = false;
  for (const config::Camera& camera : cameras) {
    ids.push_back(camera.id);
    if (!watches_camera(rule, camera.id)) continue;
    Reach own;
    own.add(camera, model_labels);
    all.add(camera, model_labels);
    can_match |= own.serves(rule);
  }
  const auto lack = [](std::string_view what, const std::string& name, const std::vector<std::string>& known) {
    const auto nearest = nearest_word(name, known);
    return formatted("{} \"{}\"{}", what, name, nearest ? formatted("; did you mean \"{}\"?", *nearest) : "");
  };
  for (const std::string& id : rule.cameras) {
    if (!std::ranges::contains(ids, id)) return lack("there is no camera", id, ids);
  }
  for (const std::string& label : rule.labels) {
    if (has_label(all.labels, label)) continue;
    if (!has_label(all.wanted_labels, label)) return lack("none of its cameras looks for", label, all.wanted_labels);
    if (all.known_labels.empty()) return formatted("its cameras cannot see \"{}\" with detection switched off", label);
    return lack("its cameras' model has no label", label, all.known_labels);
  }
  const auto check_places = [&](std::string_view kind, const std::vector<std::string>& named,
                                const std::vector<Place>& places) -> std::string {
    std::vector<std::string> names;
    std::ranges::transform(places, std::back_inserter(names), &Place::name);
    for (const std::string& name : named) {
      if (!std::ranges::contains(names, name))
        return lack(formatted("none of its cameras has the {}", kind), name, names);
      const auto serves = [&](const Place& place) { return place.name == name && wants_any(rule, place.labels); };
      if (!can_match && wants_any(rule, all.labels) && std::ranges::none_of(places, serves))
        return formatted("the {} \"{}\" reports none of its labels; check that {}'s labels, and its camera's", kind,
                         name, kind);
    }
    return "";
  };
  if (std::string problem = check_places("zone", rule.zones, all.zones); !problem.empty()) return problem;
  if (std::string problem = check_places("line", rule.lines, all.lines); !problem.empty()) return problem;
  if (!rule.phrases.empty() && !all.hears) return "it has phrases, but none of its cameras has `transcribe` on";
  if (can_match || cameras.empty()) return "";
  return "none of its cameras raises an event that passes all its filters; check their labels, zones, lines and "
         "watchwords";
}

}  // namespace watchword::alerts
