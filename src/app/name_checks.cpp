#include "alerts/rules.hpp"
#include "app/setup.hpp"
#include "base/log.hpp"
#include "camera/problems.hpp"
#include "events/labels.hpp"
#include "review/mode_rules.hpp"

namespace watchword::app {
namespace {

/// A label, and the key of a camera that names it.
struct NamedLabel {
  std::string key;
  std::string label;
};

/// The default labels are left out, since any model may be used with them.
std::vector<NamedLabel> labels_named(const config::Vision& vision) {
  std::vector<NamedLabel> named;
  const auto add = [&](const std::string& key, const std::vector<std::string>& labels) {
    for (const std::string& label : labels) named.push_back({key, label});
  };
  if (vision.labels != config::Vision().labels) add("labels", vision.labels);
  for (const config::Zone& zone : vision.zones) add("zones." + zone.name + ".labels", zone.labels);
  for (const config::Line& line : vision.lines) add("lines." + line.name + ".labels", line.labels);
  for (const config::ObjectFilter& filter : vision.objects) add("objects", {filter.label});
  return named;
}

/// Loads each model once at most, and none that is known by name.
class LabelCheck {
 public:
  explicit LabelCheck(const infer::ModelStore& store) : store_(store) {}

  /// The labels in `excused` pass, and so do all if a model cannot be loaded, which is reported elsewhere.
  Result<> check(const config::Camera& camera, const std::vector<std::string>& excused) {
    const config::Analysis& analysis = camera.analysis;
    for (const auto& [key, label] : labels_named(analysis.vision)) {
      if (label == events::unknown_label || std::ranges::contains(excused, label)) continue;
      std::vector<std::string> known = labels_of(analysis.region_model);
      const std::vector<std::string>& swept = labels_of(analysis.sweep_model);
      if (known.empty() || swept.empty()) return {};
      known.insert(known.end(), swept.begin(), swept.end());
      if (std::ranges::contains(known, label)) continue;
      const auto nearest = events::nearest_label(label, known);
      const std::string advice = std::ranges::contains(known, label.substr(0, label.find(' ')))
                                     ? "put commas between labels"
                                 : nearest ? formatted("did you mean \"{}\"?", *nearest)
                                           : "take it out, or choose a model that has it";
      return std::unexpected(Error{
          Fault::invalid,
          formatted("{}: the model of camera \"{}\" has no label \"{}\"; {}", key, camera.id, label, advice), key});
    }
    return {};
  }

 private:
  const std::vector<std::string>& labels_of(const std::string& model) {
    const infer::Model* known = infer::find_model(model);
    if (model == vision::automatic_model || (known != nullptr && known->coco_labels)) return events::coco_labels();
    const auto [entry, fresh] = labels_.try_emplace(model);
    if (fresh) {
      if (const auto loaded = vision::load_detector(store_, model)) entry->second = loaded->detector->labels();
    }
    return entry->second;
  }

  const infer::ModelStore& store_;
  std::map<std::string, std::vector<std::string>> labels_;
};

/// The key that names it, within the detector's settings or else within a camera's.
std::string key_of_model(const config::Configuration& configuration, const std::string& name) {
  const auto key_in = [&](const config::Analysis& analysis) -> std::string {
    if (analysis.region_model == name) return analysis.sweep_model == name ? "model" : "region.model";
    return analysis.sweep_model == name ? "sweep.model" : "";
  };
  std::string key = key_in(configuration.default_analysis());
  for (const config::Camera& camera : configuration.cameras()) {
    if (key.empty() && !key_in(camera.analysis).empty()) key = "detector." + key_in(camera.analysis);
  }
  return key;
}

}  // namespace

Result<> check_names(const infer::ModelStore& store, const config::Configuration& configuration) {
  // A rule may name what was added over the API, so this is no failure.
  for (const auto& [name, rule] : configuration.alerts().rules) {
    const std::string problem = alerts::find_problem(rule, configuration.cameras());
    if (!problem.empty()) log::warning("alerts.rules.{}: {}", name, problem);
  }
  for (const Problem& problem : review::mode_problems(configuration)) log::warning("{}", problem.message);
  LabelCheck labels(store);
  for (const config::Camera& camera : configuration.cameras()) {
    if (Result<> known = labels.check(camera, {}); !known) return known;
    Problems problems;
    camera::add_shape_problems(camera, problems);
    for (const Problem& problem : problems) log::warning("{} {}", problem.message, problem.advice);
  }
  return {};
}

Result<> check_change(const infer::ModelStore& store, const config::Configuration& before,
                      const config::Configuration& after) {
  const std::set<std::string> in_use = models_named(before);
  for (const std::string& name : models_named(after)) {
    const Result<> known = in_use.contains(name) ? Result<>() : check_model_name(store, name);
    if (known) continue;
    const std::string key = key_of_model(after, name);
    return std::unexpected(Error{Fault::invalid, key + ": " + known.error().message, key});
  }
  LabelCheck labels(store);
  for (const config::Camera& camera : after.cameras()) {
    const config::Camera* earlier = before.find_camera(camera.id);
    std::vector<std::string> excused;
    if (earlier != nullptr) {
      excused = earlier->analysis.vision.labels;
      std::ranges::transform(labels_named(earlier->analysis.vision), std::back_inserter(excused), &NamedLabel::label);
    }
    if (Result<> known = labels.check(camera, excused); !known) return known;
  }
  return {};
}

}  // namespace watchword::app
