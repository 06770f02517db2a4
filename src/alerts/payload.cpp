#include "alerts/payload.hpp"

#include <map>
#include <nlohmann/json.hpp>

#include "alerts/rules.hpp"
#include "base/format.hpp"
#include "base/text.hpp"
#include "base/url.hpp"
#include "config/alert_settings.hpp"
#include "events/describe.hpp"

namespace watchword::alerts {
namespace {

/// The time tells apart events that have one id, as they may after a backup is restored.
std::string alert_key(const std::string& rule, const events::Event& event) {
  return formatted("alert {} {} {}", event.id, to_epoch_ms(event.time), rule);
}

}  // namespace

Sender::Sender(const config::Configuration& configuration, const std::string& address)
    : node(configuration.server().node),
      url(configuration.alerts().public_url.empty() ? address : configuration.alerts().public_url) {
  if (url.ends_with('/')) url.pop_back();
}

nlohmann::json describe_event(const events::Event& event, const Sender& sender) {
  nlohmann::json described = to_json(event, events::describe_event);
  described.erase("media_time");
  for (const char* link : {"clip", "thumbnail"}) {
    if (described.contains(link)) described[link] = sender.url + described[link].get<std::string>();
  }
  return described;
}

nlohmann::json describe_alert(const std::string& rule, const events::Event& event, const Sender& sender) {
  return {{"id", "alert_" + sha256(alert_key(rule, event)).substr(0, 32)},
          {"rule", rule},
          {"node", sender.node},
          {"summary", summarise(event)},
          {"link",
           formatted("{}/#/history/{}?at={}", sender.url, percent_encode(event.camera), format_rfc3339(event.time))},
          {"event", describe_event(event, sender)}};
}

std::vector<store::Alert> find_alerts(const config::Alerts& alerts, const Sender& sender, const events::Event& event) {
  std::vector<store::Alert> found;
  for (const auto& [name, rule] : alerts.rules) {
    if (!matches(rule, event)) continue;
    // A camera's coming online must not hide its going offline.
    const std::string_view subject = event.subject() == events::Subject::connection ? name_of(event.type) : "";
    store::Alert& alert = found.emplace_back(name, std::string(subject), rule.cooldown);
    nlohmann::json data = describe_alert(name, event, sender);
    const std::string payload = store::webhook_payload("alert", event.time, data);
    for (const auto& [webhook, settings] : alerts.webhooks) {
      if (rule.webhooks && !std::ranges::contains(*rule.webhooks, webhook)) continue;
      alert.messages.push_back({webhook, alert_key(name, event), payload, name, event.id});
    }
    data["event_type"] = name;  // For Home Assistant's event entity.
    if (alerts.mqtt) alert.broker_payload = json_text(data);
  }
  return found;
}

}  // namespace watchword::alerts
