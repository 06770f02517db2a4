#include "alerts/payload.hpp"

#include <map>
#include <nlohmann/json.hpp>

#include "alerts/rules.hpp"
#include "base/format.hpp"
#include "base/text.hpp"
#include "base/url.hpp"
#include "config/alert_settings.hpp"
#include "events/labels.hpp"

namespace watchword::alerts {
namespace {

/// One line for a notification.
std::string summarise(const store::Event& event) {
  static const std::map<std::string, std::string> doings{
      {"object.start", "appeared"},     {"object.end", "has gone"},        {"zone.enter", "entered "},
      {"zone.exit", "left "},           {"zone.dwell", "is staying in "},  {"line.cross", "crossed "},
      {"motion.start", "motion began"}, {"motion.end", "motion ended"},    {"scene.change", "the scene changed"},
      {"camera.online", "came online"}, {"camera.offline", "went offline"}};
  if (!event.text.empty()) return formatted("{}: heard \"{}\"", event.camera, event.text);
  std::string who;
  if (event.track) who = (event.track->label == events::unknown_label ? "something" : event.track->label) + " ";
  const auto doing = doings.find(event.type);
  return formatted("{}: {}{}{}{}", event.camera, who, doing == doings.end() ? event.type : doing->second, event.zone,
                   event.line);
}

/// The time tells apart events that have one id, as they may after a backup is restored.
std::string alert_key(const std::string& rule, const store::Event& event) {
  return formatted("alert {} {} {}", event.id, to_epoch_ms(event.time), rule);
}

}  // namespace

Sender::Sender(const config::Configuration& configuration, const std::string& address)
    : node(configuration.server().node),
      url(configuration.alerts().public_url.empty() ? address : configuration.alerts().public_url) {
  if (url.ends_with('/')) url.pop_back();
}

nlohmann::json describe_event(const store::Event& event, const Sender& sender) {
  nlohmann::json described = store::to_json(event);
  described.erase("media_time");
  for (const char* link : {"clip", "thumbnail"}) {
    if (described.contains(link)) described[link] = sender.url + described[link].get<std::string>();
  }
  return described;
}

nlohmann::json describe_alert(const std::string& rule, const store::Event& event, const Sender& sender) {
  return {{"id", "alert_" + sha256(alert_key(rule, event)).substr(0, 32)},
          {"rule", rule},
          {"node", sender.node},
          {"summary", summarise(event)},
          {"link",
           formatted("{}/#/history/{}?at={}", sender.url, percent_encode(event.camera), format_rfc3339(event.time))},
          {"event", describe_event(event, sender)}};
}

std::vector<store::Alert> find_alerts(const config::Alerts& alerts, const Sender& sender, const store::Event& event) {
  std::vector<store::Alert> found;
  for (const auto& [name, rule] : alerts.rules) {
    if (!matches(rule, event)) continue;
    // A camera's coming online must not hide its going offline.
    store::Alert& alert = found.emplace_back(name, event.type.starts_with("camera.") ? event.type : "", rule.cooldown);
    nlohmann::json data = describe_alert(name, event, sender);
    const std::string payload = payload_text(envelope("alert", event.time, data));
    for (const auto& [webhook, settings] : alerts.webhooks) {
      if (rule.webhooks && !std::ranges::contains(*rule.webhooks, webhook)) continue;
      alert.messages.push_back({webhook, alert_key(name, event), payload, name, event.id});
    }
    data["event_type"] = name;  // For Home Assistant's event entity.
    if (alerts.mqtt) alert.broker_payload = payload_text(data);
  }
  return found;
}

nlohmann::json envelope(const std::string& type, UtcTime time, const nlohmann::json& data) {
  return {{"type", type}, {"timestamp", format_rfc3339(time)}, {"data", data}};
}

std::string payload_text(const nlohmann::json& payload) {
  return payload.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

}  // namespace watchword::alerts
