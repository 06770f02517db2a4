#include "alerts/mqtt/layout.hpp"

#include <nlohmann/json.hpp>

#include "alerts/rules.hpp"
#include "base/format.hpp"
#include "base/text.hpp"
#include "base/url.hpp"
#include "base/version.hpp"

namespace watchword::alerts {
namespace {

using nlohmann::json;

/// Discovery takes only ASCII messages, digits, "_" and "-" in an id. A topic names its node, so ids differ between
/// nodes.
std::string discovery_id(const std::string& topic) { return "watchword_" + sha256(topic).substr(0, 20); }

/// Adds the entities of one Home Assistant device: the server, or a camera.
class EntityGroup {
 public:
  EntityGroup(Layout& layout, const config::Mqtt& settings, json description)
      : layout_(layout), settings_(settings), description_(std::move(description)) {}

  /// The entity is available while the server is, and `camera_status` too if that is given.
  void discover(const std::string& component, const std::string& topic, json entity,
                const std::string& camera_status = {}) {
    if (!settings_.discovery) return;
    if (component != "button") entity[component == "image" ? "image_topic" : "state_topic"] = topic;
    entity["unique_id"] = discovery_id(topic);
    entity["device"] = description_;
    entity["origin"] = {{"name", "Watchword"}, {"sw_version", version}};
    if (topic != layout_.topics.status()) {
      entity["availability"].push_back({{"topic", layout_.topics.status()}});
      if (!camera_status.empty()) entity["availability"].push_back({{"topic", camera_status}});
      entity["availability_mode"] = "all";
    }
    fix(formatted("{}/{}/{}/{}/config", layout_.topics.discovery, component, layout_.topics.id, discovery_id(topic)),
        json_text(entity));
  }

  void add_status(const std::string& topic) {
    layout_.retained.insert(topic);
    discover("binary_sensor", topic,
             {{"name", "Online"},
              {"device_class", "connectivity"},
              {"entity_category", "diagnostic"},
              {"payload_on", "online"},
              {"payload_off", "offline"}});
  }

  void add_control(const std::string& parent, const Control& control) {
    const std::string topic = parent + "/" + control.key;
    fix(topic, control.value);
    if (!settings_.switches) return;
    layout_.controls.emplace(topic + "/set", control);
    json entity = {{"name", control.title}, {"command_topic", topic + "/set"}};
    if (!control.is_switch()) entity["options"] = control.choices;
    discover(control.is_switch() ? "switch" : "select", topic, entity);
  }

  void add_mode(const config::Modes& modes) {
    const std::string topic = layout_.topics.base + "/mode";
    layout_.retained.insert(topic);
    if (!settings_.switches) return discover("sensor", topic, {{"name", "Mode"}});
    layout_.actions[topic + "/set"] = {Layout::Action::Kind::mode};
    const auto names = modes | std::views::keys | std::ranges::to<std::vector>();
    discover("select", topic, {{"name", "Mode"}, {"command_topic", topic + "/set"}, {"options", names}});
  }

  /// `camera` is empty for all.
  void add_snooze(const std::string& camera) {
    const std::string topic = layout_.topics.root(camera) + "/snooze";
    layout_.retained.insert(topic);
    discover("sensor", topic, {{"name", "Snoozed until"}, {"device_class", "timestamp"}});
    add_button(topic, {Layout::Action::Kind::snooze, camera}, "Snooze for an hour", "60");
    add_button(topic, {Layout::Action::Kind::snooze, camera}, "End the snooze", "0");
  }

  void add_button(const std::string& topic, const Layout::Action& action, const char* title, const char* payload) {
    if (!settings_.switches) return;
    layout_.actions[topic + "/set"] = action;
    discover("button", topic + "/" + payload,
             {{"name", title}, {"command_topic", topic + "/set"}, {"payload_press", payload}});
  }

 private:
  void fix(const std::string& topic, const std::string& payload) {
    layout_.retained.insert(topic);
    layout_.fixed[topic] = payload;
  }

  Layout& layout_;
  const config::Mqtt& settings_;
  const json description_;
};

void add_gauges(Layout& layout, EntityGroup& device, const config::Camera& camera) {
  const std::string root = layout.topics.camera(camera.id);
  const auto add = [&](const std::string& component, const std::string& topic, const json& entity, const auto& read) {
    layout.retained.insert(topic);
    layout.gauges[camera.id].push_back({topic, read});
    device.discover(component, topic, entity, root + "/status");
  };
  const config::Vision& vision = camera.analysis.vision;
  const auto add_count = [&](const std::string& parent, const std::string& label, const std::string& zone) {
    const json entity = {{"name", (label.empty() ? "Objects" : label) + (zone.empty() ? "" : " in " + zone)},
                         {"state_class", "measurement"},
                         {"enabled_by_default", label.empty() || zone.empty()}};
    add("sensor", parent + "/count" + (label.empty() ? "" : "/" + topic_level(label)), entity,
        [label, zone](const Tally& tally) { return std::to_string(tally.count(label, zone)); });
  };
  const auto add_counts = [&](const std::string& parent, const std::string& zone) {
    // Labels times zones could be a hundred thousand topics.
    constexpr std::size_t most_labels_in_a_zone = 20;
    add_count(parent, "", zone);
    if (!zone.empty() && vision.labels.size() > most_labels_in_a_zone) return;
    for (const std::string& label : vision.labels) add_count(parent, label, zone);
  };

  add("binary_sensor", root + "/motion", {{"name", "Motion"}, {"device_class", "motion"}},
      [](const Tally& tally) { return tally.motion() ? "ON" : "OFF"; });
  add_counts(root, "");
  for (const config::Zone& zone : vision.zones) {
    const std::string parent = root + "/zones/" + topic_level(zone.name);
    add_counts(parent, zone.name);
    add("binary_sensor", parent + "/occupied", {{"name", zone.name + " occupied"}, {"device_class", "occupancy"}},
        [name = zone.name](const Tally& tally) { return tally.count("", name) > 0 ? "ON" : "OFF"; });
  }
  for (const config::Line& line : vision.lines) {
    for (const auto& [direction, words] :
         {std::pair{"left_to_right", "left to right"}, {"right_to_left", "right to left"}}) {
      add("sensor", formatted("{}/lines/{}/{}", root, topic_level(line.name), direction),
          {{"name", line.name + " " + words}, {"state_class", "total_increasing"}},
          [name = line.name, way = direction](const Tally& tally) {
            return std::to_string(tally.crossings(name, way));
          });
    }
  }
}

void add_camera(Layout& layout, const config::Alerts& alerts, const config::Camera& camera, const Sender& sender) {
  const std::string root = layout.topics.camera(camera.id);
  EntityGroup device(layout, *alerts.mqtt,
                     {{"identifiers", json::array({discovery_id(root)})},
                      {"name", camera.id},
                      {"manufacturer", "Watchword"},
                      {"model", "Camera"},
                      {"via_device", layout.topics.id},
                      {"configuration_url", sender.url + "/#/cameras/" + percent_encode(camera.id)}});
  device.add_status(root + "/status");
  add_gauges(layout, device, camera);
  layout.retained.insert(root + "/last_visit");
  device.discover("sensor", root + "/last_visit", {{"name", "Last visit"}, {"device_class", "timestamp"}});
  for (const Control& control : camera_controls(camera)) device.add_control(root, control);
  device.add_snooze(camera.id);
  device.add_button(root + "/trigger", {Layout::Action::Kind::trigger, camera.id}, "Raise a visit", "doorbell");
  for (const auto& [key, title] : {std::pair{"/snapshot", "Snapshot"}, {"/thumbnail", "Last object"}}) {
    layout.retained.insert(root + key);
    device.discover("image", root + key, {{"name", title}, {"content_type", "image/jpeg"}});
  }
  std::vector<std::string> rules;
  for (const auto& [name, rule] : alerts.rules) {
    if (watches_camera(rule, camera.id)) rules.push_back(name);
  }
  if (!rules.empty()) device.discover("event", root + "/alerts", {{"name", "Alert"}, {"event_types", rules}});
}

}  // namespace

Layout::Layout(const config::Configuration& configuration, const Sender& sender)
    : topics(*configuration.alerts().mqtt, sender.node) {
  const config::Alerts& alerts = configuration.alerts();
  EntityGroup server(*this, *alerts.mqtt,
                     {{"identifiers", json::array({topics.id})},
                      {"name", "Watchword " + sender.node},
                      {"manufacturer", "Watchword"},
                      {"model", "Server"},
                      {"sw_version", version},
                      {"configuration_url", sender.url}});
  server.add_status(topics.status());
  fixed[topics.status()] = "online";
  retained.insert(topics.base + "/storage");
  server.discover("binary_sensor", topics.base + "/storage",
                  {{"name", "Storage"}, {"device_class", "problem"}, {"payload_on", "problem"}, {"payload_off", "ok"}});
  server.add_mode(config::complete_modes(alerts.modes));
  server.add_snooze("");
  std::vector<std::string> health_rules;
  for (const auto& [name, rule] : alerts.rules) {
    server.add_control(topics.rule(name), rule_control(name, rule.enabled));
    if (std::ranges::contains(rule.types, config::health_type)) health_rules.push_back(name);
  }
  if (!health_rules.empty())
    server.discover("event", topics.base + "/alerts", {{"name", "Alert"}, {"event_types", health_rules}});
  for (const config::Camera& camera : configuration.cameras()) add_camera(*this, alerts, camera, sender);
}

}  // namespace watchword::alerts
